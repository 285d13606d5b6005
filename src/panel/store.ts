import { useEffect, useState } from "preact/hooks";

export interface Store<T> {
  get(): T;
  set(value: T): void;
  /** A hook: the component renders again when the value changes. */
  use(): T;
}

export function store<T>(value: T): Store<T> {
  const listeners = new Set<() => void>();
  return {
    get: () => value,
    set(next) {
      value = next;
      for (const listener of listeners) listener();
    },
    use() {
      const [, setSeen] = useState(value);
      useEffect(() => {
        const listener = (): void => setSeen(value);
        listeners.add(listener);
        listener();
        return () => void listeners.delete(listener);
      }, [listeners]);
      return value;
    },
  };
}
