// A client that must compile with the generated types. It is never run. Each line after a
// `@ts-expect-error` is a mistake that the types must catch.
import createClient from "openapi-fetch";
import type { components as models } from "./models";
import type { components as orders, paths } from "./orders";
import type { components as strictModels } from "./strict_models";

const api = createClient<paths>();

export async function placeAndPay(): Promise<string> {
  const placed = await api.POST("/orders", {
    params: { header: { "Idempotency-Key": "1" } },
    body: { reference: "A-1", quantity: 2 },
  });
  if (placed.error) return placed.error.errors.map((error) => `${error.pointer} ${error.message}`).join();

  const params = { path: { id: placed.data.id } };
  await api.PATCH("/orders/{id}", { params, body: { note: null } });
  await api.POST("/orders/{id}/transitions", { params, body: { state: "paid" } });
  // @ts-expect-error
  await api.POST("/orders", { body: { reference: "A-1" } });
  // @ts-expect-error
  const renaming: orders["schemas"]["OrderPatch"] = { reference: "A-2" };
  // @ts-expect-error
  await api.PATCH("/orders/{id}", { params, body: { quantity: null } });
  // @ts-expect-error
  await api.POST("/orders/{id}/transitions", { params, body: { state: "lost" } });

  const page = await api.GET("/orders", { params: { query: { size: 5 } } });
  return page.data?.orders.map((order) => order.state).join() ?? "";
}

type Schemas = models["schemas"];
type Same<A, B> = [A, keyof A] extends [B, keyof B] ? ([B, keyof B] extends [A, keyof A] ? true : false) : false;
declare function same<A, B>(holds: Same<A, B>): void;

same<Schemas["Line"], { id: number; quantity: number; price: string }>(true);
same<Schemas["LineInput"], { quantity: number; voucher: string }>(true);
same<Schemas["AccountInput"]["email"], string>(true);
same<Schemas["AccountInput"]["code"], string | null | undefined>(true);
same<Schemas["AccountInput"]["level"], number>(true);
same<Schemas["CartInput"]["phone"], string>(true);
same<Schemas["CartInput"]["labels"], string[]>(true);
same<Schemas["CartPatch"]["size"], "s" | "m" | null | undefined>(true);
same<Schemas["BoxInput"]["tags"], ("a" | "b" | "c" | "d")[] | null | undefined>(true);
same<Schemas["Box"]["boxes"], Schemas["Box"][] | null>(true);
same<Schemas["Cart"]["size"], string>(true);
same<strictModels["schemas"]["Cart"]["size"], "s" | "m">(true);

export function describe(customer: Schemas["Customer"]): string {
  // @ts-expect-error
  customer.nickName;
  return customer.usual.type === "card" ? customer.usual.lastDigits : `${customer.usual.change}`;
}

export const edit: Schemas["CartPatch"] = { lines: [{ id: 7, quantity: 2 }], stock: { 1: null } };
export const lastDigits: Schemas["CustomerPatch"] = { usual: { lastDigits: "1234" } };
