declare module "*?raw" {
  const text: string;
  export default text;
}

declare module "porter2" {
  export function stem(word: string): string;
}
