const MAX_KEPT = 1000;

/** Keeps values, never promises: in workerd a promise belongs to the request that made it. */
export class Memo<T> extends Map<string, { value: T; until: number }> {
  async obtain(key: string, keptMs: number, load: () => Promise<T>): Promise<T> {
    const now = Date.now();
    const known = this.get(key);
    if (known && known.until > now) return known.value;
    const value = await load();
    if (this.size >= MAX_KEPT) this.clear();
    this.set(key, { value, until: now + keptMs });
    return value;
  }
}
