// The result of each request that Tributary makes.
import { PROTOCOL_VERSION_META_KEY, SUPPORTED_PROTOCOL_VERSIONS } from '@modelcontextprotocol/client';
import { compact, isArray, isDeeperThan, isObject, type JsonObject, mapValues } from '#shared/json.ts';
import { described, within } from '#shared/protocol/field-words.ts';
import { fitBlock, withPlainBlob } from './blocks.ts';
import { fitCall } from './call-result.ts';
import { fit, type Fitting, itemsOf, listOf, type TypeName, Unfit } from './fit.ts';
import { fitTask } from './fit-task.ts';
import type { Sent } from './pending.ts';
import { fitIncoming } from './requests.ts';
import { respelled } from './spelling.ts';
import { TASK, type TaskState } from './tasks.ts';
import type { ToolPages } from './tool-pages.ts';

const MAX_DEPTH = 200;
const FIRST_REVISION = '2024-11-05';

const RESULT_TYPES: Partial<Record<string, TypeName>> = {
  'server/discover': 'DiscoverResult',
  initialize: 'InitializeResult',
  'tools/list': 'PaginatedResult',
  'tools/call': 'CallToolResult',
  'resources/list': 'ListResourcesResult',
  'resources/templates/list': 'ListResourceTemplatesResult',
  'resources/read': 'ReadResourceResult',
  'prompts/list': 'ListPromptsResult',
  'prompts/get': 'GetPromptResult',
  'completion/complete': 'CompleteResult',
  'subscriptions/listen': 'Result',
  'tasks/get': 'Result',
  'skills/list': 'PaginatedResult',
};

const LISTS: Partial<Record<string, string>> = {
  'tools/list': 'tools',
  'resources/list': 'resources',
  'resources/templates/list': 'resourceTemplates',
  'resources/read': 'contents',
  'prompts/list': 'prompts',
  'prompts/get': 'messages',
};
const CALL_FIELDS = ['content', 'structuredContent', 'isError'];

/** Tributary keeps no result for reuse, so what a server says about that is not read. */
const NOT_CACHED = { ttlMs: 0, cacheScope: 'private' };

/** The result as the SDK and the code behind it expect it, or why it cannot be used. */
export function fitResult(
  given: unknown,
  sent: Sent,
  pages: ToolPages,
  repairs: string[],
): JsonObject | Unfit {
  const { method, isModern } = sent;
  if (method === 'tasks/result') return fitResult(given, { ...sent, method: 'tools/call' }, pages, repairs);
  const type = RESULT_TYPES[method];
  const complete = isModern ? { resultType: 'complete' } : {};
  // Nothing is read from the answer to a ping, or to a subscription.
  if (!type) return complete;
  // A list's tools are measured one by one.
  if (isDeeperThan(method === 'tools/list' ? { ...(given as object), tools: null } : given, MAX_DEPTH))
    return new Unfit(`it is nested past the limit of ${MAX_DEPTH} levels`);

  const fitting = { repairs, standIn: (key: string, owner: JsonObject) => standIn(key, owner, sent) };
  const result = objectOf(given, method, repairs);
  if (result instanceof Unfit) return result;
  if (isModern && typeof result.resultType !== 'string')
    repairs.push(`${described('resultType', result.resultType)}, so the rest of the result decided.`);
  const task = taskGiven(result, sent);
  if (task) {
    const state = stateOf(task, sent, pages, repairs);
    return state instanceof Unfit ? state : { content: [], [TASK]: state, ...complete };
  }
  const asks = result.inputRequests != null || result.requestState != null;
  const resultType = typeof result.resultType === 'string' ? result.resultType : asks && 'input_required';
  if (isModern && resultType === 'input_required') return fitQuestions(result, repairs);
  if (isModern && resultType && resultType !== 'complete')
    return new Unfit(`${described('resultType', resultType)}, which Tributary does not know`);

  const fitted = (
    method === 'tools/call'
      ? fitCall(result, isModern, fitting)
      : fit(prepared(result, sent, fitting), type, '', fitting)
  ) as JsonObject | Unfit;
  if (fitted instanceof Unfit) return fitted;
  const checked = method === 'tools/list' ? pages.mend(fitted, repairs) : fitted;
  return { ...checked, ...complete, ...(isModern && isCached(method) && NOT_CACHED) };
}

/** The task that a server has answered with, in its own words. */
function taskGiven(result: JsonObject, { method, params, isModern }: Sent): JsonObject | undefined {
  if (method === 'tasks/get') return { taskId: params.taskId, ...result };
  if (method !== 'tools/call') return undefined;
  if (isModern) return result.resultType === 'task' ? result : undefined;
  return params.task !== undefined && isObject(result.task) ? result.task : undefined;
}

/** On the newest revision it holds its own result, or its questions. */
function stateOf(task: JsonObject, sent: Sent, pages: ToolPages, repairs: string[]): TaskState | Unfit {
  const state = fitTask(task, repairs);
  if (state instanceof Unfit || !sent.isModern) return state;
  const { result: given, inputRequests } = task;
  if (state.status === 'completed' && given != null) {
    const whole = isObject(given) ? { ...given, resultType: 'complete' } : given;
    const result = fitResult(whole, { ...sent, method: 'tools/call' }, pages, repairs);
    return result instanceof Unfit ? result : { ...state, result: compact({ ...result, resultType: null }) };
  }
  if (state.status !== 'input_required' || !isObject(inputRequests)) return state;
  const asked = fitQuestions({ inputRequests, requestState: '' }, repairs);
  return asked instanceof Unfit
    ? asked
    : { ...state, questions: asked.inputRequests as TaskState['questions'] };
}

function isCached(method: string): boolean {
  return /\/(list|read|discover)$/.test(method);
}

/** A tool may give its value in place of a result. Another request that gives none has given an empty one. */
function objectOf(result: unknown, method: string, repairs: string[]): JsonObject | Unfit {
  const list = LISTS[method];
  if (isObject(result)) return respelled(result, list ? [list, 'nextCursor'] : CALL_FIELDS, repairs);
  if (list && isArray(result) && result.length > 0) {
    repairs.push(`result is a list, and was read as its ${list}.`);
    return { [list]: result };
  }
  const isEmpty = result == null || (isArray(result) && result.length === 0);
  if (!isEmpty && method !== 'tools/call') return new Unfit(`${described('result', result)}, not an object`);
  repairs.push(`${described('result', result)}, and was read as ${isEmpty ? 'empty' : 'its content'}.`);
  return isEmpty ? {} : { content: result };
}

/** Sees to what the schema alone cannot. */
function prepared(result: JsonObject, { method, params, isModern }: Sent, fitting: Fitting): JsonObject {
  const { repairs } = fitting;
  const block = (given: unknown, at: string) => fitBlock(given, 'ContentBlock', at, fitting);
  const items = (key: string) => itemsOf(result, key, repairs);
  switch (method) {
    case 'initialize':
      return { ...result, protocolVersion: knownRevision(result.protocolVersion, repairs) };
    case 'server/discover': {
      if (items('supportedVersions')?.some(isRevision)) return result;
      repairs.push('supportedVersions names no revision, so the one that was asked for stands in.');
      return { ...result, supportedVersions: [(params._meta as JsonObject)[PROTOCOL_VERSION_META_KEY]] };
    }
    case 'prompts/get': {
      // A message has one block, so one with a list of them is that many messages.
      const messages = items('messages')?.flatMap((message, index) =>
        isObject(message) && message.content != null
          ? listOf(message.content).map((each) => ({
              ...message,
              content: block(each, `messages[${index}].content`),
            }))
          : [message],
      );
      return { ...result, messages };
    }
    case 'resources/read': {
      const contents = items('contents')?.flatMap((each, index) => {
        const plain = withPlainBlob(each, `contents[${index}]`, repairs);
        if (plain instanceof Unfit) repairs.push(`${plain.reason}, so contents[${index}] was left out.`);
        return plain instanceof Unfit ? [] : [plain];
      });
      return { ...result, contents };
    }
    default:
      // Before the newest revision, an empty cursor is how Go and Java write none.
      return result.nextCursor === '' && !isModern ? { ...result, nextCursor: undefined } : result;
  }
}

function isRevision(given: unknown): given is string {
  return typeof given === 'string' && /^\d{4}-\d\d-\d\d$/.test(given);
}

/** Servers name drafts, and version numbers of their own. Each is taken for the last revision that it can have known. */
function knownRevision(given: unknown, repairs: string[]): unknown {
  if (given == null || SUPPORTED_PROTOCOL_VERSIONS.includes(given as string)) return given;
  const known =
    SUPPORTED_PROTOCOL_VERSIONS.find((revision) => isRevision(given) && revision < given) ?? FIRST_REVISION;
  repairs.push(`${described('protocolVersion', given)}, and was read as "${known}".`);
  return known;
}

/** On the newest revision a server's questions come as the result of the request that they are about. */
function fitQuestions(result: JsonObject, repairs: string[]): JsonObject | Unfit {
  const { inputRequests, requestState } = result;
  const given = isObject(inputRequests) ? inputRequests : {};
  if (Object.keys(given).length === 0 && typeof requestState !== 'string')
    return new Unfit(
      `${described('inputRequests', inputRequests)}, and ${described('requestState', requestState)}`,
    );

  const questions = mapValues(given, (request, key) => {
    const at = within('inputRequests', key);
    if (!isObject(request)) return new Unfit(`${described(at, request)}, not an object`);
    const { method } = request;
    if (!['elicitation/create', 'sampling/createMessage', 'roots/list'].includes(method as string))
      return new Unfit(`${described(`${at}.method`, method)}, which is no question that a server may ask`);
    const params = fitIncoming(method as string, request.params, repairs);
    return params instanceof Unfit ? new Unfit(`${at}.${params.reason}`) : { method, params };
  });
  return (
    Object.values(questions).find((question) => question instanceof Unfit) ?? {
      resultType: 'input_required',
      inputRequests: questions,
      ...(typeof requestState === 'string' && { requestState }),
    }
  );
}

function standIn(key: string, owner: JsonObject, { method, params }: Sent): unknown {
  const isGreeting = method === 'initialize' || method === 'server/discover';
  const address = [owner.uri, owner.uriTemplate].find((each) => typeof each === 'string');
  const standIns: JsonObject = {
    protocolVersion: params.protocolVersion,
    capabilities: {},
    serverInfo: { name: '', version: '' },
    version: '',
    name: isGreeting ? '' : address,
    uri: params.uri,
    role: 'user',
    completion: { values: [] },
  };
  return standIns[key];
}
