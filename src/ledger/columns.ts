import { integer, text } from "drizzle-orm/sqlite-core";

export const id = () => text().primaryKey();
export const words = <T extends string = string>() => text().$type<T>().notNull();
export const whole = () => integer().notNull();
export const flag = () => integer({ mode: "boolean" }).notNull();
export const json = <T>() => text({ mode: "json" }).$type<T>();
