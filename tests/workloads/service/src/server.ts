// A service that sends itself a few requests over a socket file, and exits.
import {countOrders} from './orders';
import {Router} from './router';

declare function require(name: string): any;

const http = require('http'), socketPath = 'service.socket', app = new Router();

app.get('/orders', (request, reply) => reply.end(`${request.url} ${countOrders(2500)}`));

const server = http.createServer(app.handle.bind(app));

function send(left: number): void {
  if (!left) return server.close();
  http.get({socketPath, path: '/orders', agent: false}, (reply: any) =>
    reply.resume().on('end', () => setTimeout(send, 20, left - 1)));
}

server.listen(socketPath, () => send(4));
