// The demo's file storage. floorkeeper keeps an attachment's URL, and the file is the app's.
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";

/** SVG is left out, because it can hold a script. */
const TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const MAX_BYTES = 20_000_000;

/**
 * Keeps pictures in the DMs' own database, so that they last as long as their messages.
 * The page picks each picture's random id, which lets it repeat an upload safely.
 * @param {{ query(sql: string, values?: unknown[]): Promise<{ rows: unknown[] }> }} database
 * @param {string} schema
 */
export async function pictureRoutes(database, schema) {
  const table = `${schema}.pictures`;
  await database.query(`create schema if not exists ${schema}`);
  await database.query(
    `create table if not exists ${table} (id text primary key, type text not null, bytes bytea not null)`,
  );

  const path = "/:id{[0-9a-f-]{36}}";
  const limit = bodyLimit({ maxSize: MAX_BYTES, onError: (c) => c.text("A picture may have 20 MB at most.", 413) });
  return new Hono()
    .put(path, limit, async (c) => {
      const [type = "", bytes] = [c.req.header("content-type"), Buffer.from(await c.req.arrayBuffer())];
      if (!TYPES.includes(type) || bytes.length === 0)
        return c.text("A picture must be a PNG, JPEG, GIF or WebP.", 415);
      await database.query(`insert into ${table} values ($1, $2, $3) on conflict do nothing`, [
        c.req.param("id"),
        type,
        bytes,
      ]);
      return c.body(null, 204);
    })
    .get(path, async (c) => {
      const { rows } = await database.query(`select type, bytes from ${table} where id = $1`, [c.req.param("id")]);
      const [picture] = /** @type {{ type: string, bytes: Uint8Array<ArrayBuffer> }[]} */ (rows);
      return picture ? c.body(picture.bytes, 200, { "content-type": picture.type }) : c.notFound();
    })
    .delete(path, async (c) => {
      await database.query(`delete from ${table} where id = $1`, [c.req.param("id")]);
      return c.body(null, 204);
    });
}
