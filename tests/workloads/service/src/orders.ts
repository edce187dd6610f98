// The types make the lines here differ from those of the generated code.
export interface Order {
  id: number;
  items: string[];
}

const stored: string = JSON.stringify(
    Array.from({length: 200}, (_, id): Order => ({id, items: ['naïve', '😀']})));

export function countOrders(rounds: number): number {
  let count = 0;

  for (let round = 0; round < rounds; round++) {
    const orders: Order[] = JSON.parse(stored); // the slow line
    count += orders.length;
    for (let i = 0; i < 500; i++) count ^= i;
  }
  return count;
}
