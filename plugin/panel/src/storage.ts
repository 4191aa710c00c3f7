type Area = 'sessionStorage' | 'localStorage';

/** A value that outlives the page. Where the browser refuses storage, it lasts as long as the page. */
export class Stored<T> {
  private value: T;

  constructor(
    private readonly key: string,
    initial: T,
    private readonly area: Area = 'sessionStorage',
  ) {
    try {
      this.value = (JSON.parse(window[area].getItem(`loupe.${key}`) ?? 'null') as T | null) ?? initial;
    } catch {
      this.value = initial;
    }
  }

  get(): T {
    return this.value;
  }

  /** Reports whether the value will survive a reload. */
  set(value: T): boolean {
    this.value = value;
    try {
      window[this.area].setItem(`loupe.${this.key}`, JSON.stringify(value ?? null));
      return true;
    } catch {
      return false;
    }
  }
}
