declare module "*.txt" {
  const text: string;
  export default text;
}

declare module "*.tgz" {
  const bytes: ArrayBuffer;
  export default bytes;
}

declare module "*/migrations/migrations.js" {
  const bundle: { journal: { entries: { idx: number; tag: string }[] }; migrations: Record<string, string> };
  export default bundle;
}
