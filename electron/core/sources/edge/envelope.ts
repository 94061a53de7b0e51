// The JSON-RPC around a message.
import { INTERNAL_ERROR, type JSONRPCErrorResponse, type RequestId } from '@modelcontextprotocol/client';
import { compact, isDeeperThan, isObject, type JsonObject } from '#shared/json.ts';
import { parseJson } from '#shared/long-numbers.ts';
import { described } from '#shared/protocol/field-words.ts';

const ALIAS = '\0';
const MAX_DEPTH = 200;

export function checkVersion({ jsonrpc }: JsonObject, repairs: string[]): void {
  if (jsonrpc !== '2.0') repairs.push(`${described('jsonrpc', jsonrpc)}, and was read as "2.0".`);
}

/** A reply's error, unless it has none. Languages without optional fields write both, one of them empty. */
export function errorOf(reply: JsonObject, repairs: string[]): JSONRPCErrorResponse['error'] | undefined {
  const { error, result } = reply;
  const isBlank = (value: unknown) =>
    typeof value === 'object' && value !== null ? Object.values(value).every((each) => !each) : !value;
  if (error === undefined) return undefined;
  if (isBlank(error) && result != null) {
    repairs.push(`${isObject(error) ? 'error is empty' : described('error', error)}, so it was left out.`);
    return undefined;
  }
  if (error === null && result === null) return undefined;
  if (result !== undefined) repairs.push('It has both result and error, and was read as an error.');
  if (isDeeperThan(error, MAX_DEPTH))
    return { code: INTERNAL_ERROR, message: 'Its error is nested too deeply.' };

  const { code, message, data } = isObject(error) ? error : { message: reply.message ?? error };
  const read = {
    code: typeof code !== 'object' && Number.isSafeInteger(Number(code)) ? Number(code) : INTERNAL_ERROR,
    message: typeof message === 'string' ? message : `error is ${JSON.stringify(error)}`,
  };
  if (!isObject(error)) repairs.push(`${described('error', error)}, not an object.`);
  else if (read.code !== code) repairs.push(`${described('error.code', code)}, not a whole number.`);
  if (isObject(error) && read.message !== message)
    repairs.push(`${described('error.message', message)}, not text.`);
  return data == null ? read : { ...read, data };
}

/** Some servers write a result's fields beside the id. */
export function resultOf(reply: JsonObject, repairs: string[]): unknown {
  if ('result' in reply) return reply.result;
  const rest = compact({ ...reply, jsonrpc: null, id: null, method: null, error: null });
  if (Object.keys(rest).length === 0) return undefined;
  repairs.push('result is missing, so the fields beside the id were read as that.');
  return rest;
}

/** The SDK takes only text and small whole numbers for the id of a server's request. */
export function aliasOf(id: unknown): RequestId {
  const isPlain = typeof id === 'string' ? !id.startsWith(ALIAS) : Number.isSafeInteger(id);
  return isPlain ? (id as RequestId) : ALIAS + (isDeeperThan(id, MAX_DEPTH) ? 'null' : JSON.stringify(id));
}

export function idBehind(alias: RequestId): RequestId {
  return typeof alias === 'string' && alias.startsWith(ALIAS)
    ? (parseJson(alias.slice(1)) as RequestId)
    : alias;
}
