// The result of a tool's call.
import { compact, isArray, isObject, type JsonObject } from '#shared/json.ts';
import { described } from '#shared/protocol/field-words.ts';
import { fitBlock } from './blocks.ts';
import { fit, type Fitting, itemsOf, Unfit } from './fit.ts';
import { TASK } from './tasks.ts';

export function fitCall(result: JsonObject, isModern: boolean, fitting: Fitting): JsonObject | Unfit {
  const { repairs } = fitting;
  const { content: given, structuredContent, isError, ...others } = result;
  const blocks = (itemsOf(result, 'content', repairs) ?? [])
    .filter((item) => item !== null)
    .map((item, index) => fitBlock(item, 'ContentBlock', `content[${index}]`, fitting));
  const onlyError =
    Boolean(others.error) && blocks.length === 0 && structuredContent == null && isError == null;
  if (onlyError) repairs.push('The result has only an error, and was read as one.');
  const failed = onlyError || saysFailed(isError, repairs);
  if (given === null) repairs.push('content is null, and was read as empty.');
  if (structuredContent === null && !isModern) repairs.push('structuredContent is null, so it was left out.');

  const isBare = onlyError || (given === undefined && structuredContent === undefined);
  const content = isBare ? asText(others, repairs) : blocks;
  // The blocks fit already, and may be many.
  const rest: Record<string, unknown> = { content: [], ...others };
  // Only Tributary can say that a result stands for a task.
  if (TASK in rest) rest[TASK] = undefined;
  if (structuredContent !== undefined)
    rest.structuredContent = isModern ? structuredContent : (structuredContent ?? undefined);
  if (failed !== undefined) rest.isError = failed;
  const fitted = fit(rest, 'CallToolResult', '', fitting) as JsonObject | Unfit;
  return fitted instanceof Unfit ? fitted : { ...fitted, content };
}

/** Whatever is said of an error, other than that there is none, must not pass for success. */
function saysFailed(isError: unknown, repairs: string[]): unknown {
  if (!isObject(isError) && !isArray(isError) && typeof isError !== 'string' && typeof isError !== 'number')
    return isError;
  const failed = !/^(0|""|"0"|"false"|\[\]|\{\})$/i.test(JSON.stringify(isError));
  repairs.push(`${described('isError', isError)}, and was read as ${String(failed)}.`);
  return failed;
}

function asText(fields: JsonObject, repairs: string[]): unknown[] {
  const shown = compact({ ...fields, _meta: null, resultType: null });
  if (Object.keys(shown).length === 0) return [];
  repairs.push('content is missing, so the other fields are shown as text.');
  return [{ type: 'text', text: JSON.stringify(shown) }];
}
