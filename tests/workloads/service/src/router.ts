// A router in the manner of express.
export interface Reply {
  end(body: string): void;
}

type Handler = (request: {url: string}, reply: Reply) => void;

export class Router {
  private readonly routes = new Map<string, Handler>();

  get(path: string, handler: Handler): void {
    this.routes.set(path, handler);
  }

  handle(request: {url: string}, reply: Reply): void {
    this.routes.get(request.url)?.(request, reply);
  }
}
