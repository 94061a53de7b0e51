// What the model is shown of a call's outcome.
import { imageSize } from 'image-size';
import { resultText } from '#shared/content.ts';
import { explain } from '#shared/failure.ts';
import type { Content, Outcome, ToolResult } from '#shared/tool.ts';
import { excerpt, handleOf } from './large-result.ts';

const MAX_IMAGES = 8;
const MAX_IMAGE_PIXELS = 8000;
/** Anthropic's limit, which is on the encoded size. */
const MAX_IMAGE_BASE64 = 5_000_000;
/** The formats that every provider takes. */
const MEDIA_TYPES = new Map([
  ['png', 'image/png'],
  ['jpg', 'image/jpeg'],
  ['webp', 'image/webp'],
]);

export interface Image {
  readonly data: string;
  readonly mediaType: string;
}

export interface ModelResult {
  readonly text: string;
  readonly images: readonly Image[];
  readonly isError: boolean;
}

export interface ResultLimits {
  readonly tokens: number;
  readonly images: boolean;
}

export function modelResult(callId: string, outcome: Outcome, limits: ResultLimits): ModelResult {
  if (outcome.kind === 'failed') {
    const text = explain(outcome.problem);
    return { text: excerpt(text, limits.tokens, { length: text.length }), images: [], isError: true };
  }

  const { result, fullLength } = outcome;
  const { text, images } = modelContent(
    result,
    limits.tokens === 0 ? 'room was short' : limits.images ? undefined : 'this model does not take images',
  );
  const whole = { length: fullLength ?? text.length, handle: handleOf(callId) };
  const shown = excerpt(text || '[The tool finished and returned no content.]', limits.tokens, whole);
  return { text: shown, images, isError: result.isError === true };
}

/** Content as text and the images that can be sent. The text says why any other is left out. */
export function modelContent(result: ToolResult, whyNoImages?: string): Pick<ModelResult, 'text' | 'images'> {
  const images: Image[] = [];
  const content = result.content.map((piece): Content => {
    const given = imageIn(piece);
    if (given === undefined) return piece;
    const image = whyNoImages ?? (images.length < MAX_IMAGES ? inspectImage(given) : 'there are too many');
    if (typeof image === 'string') return { type: 'text', text: `[An image is left out: ${image}.]` };
    images.push(image);
    return piece;
  });
  return { text: resultText({ ...result, content }), images };
}

export function imageIn(piece: Content): string | undefined {
  if (piece.type === 'image') return piece.data;
  return piece.type === 'resource' && piece.resource.mimeType?.startsWith('image/')
    ? piece.resource.blob
    : undefined;
}

/** The image under its true type, since providers check, or why it cannot be sent. */
export function inspectImage(data: string): Image | string {
  if (data.length > MAX_IMAGE_BASE64) return 'it is over 5 MB';
  try {
    const bytes = Buffer.from(data, 'base64');
    const { width, height, type = '' } = imageSize(bytes);
    const mediaType = MEDIA_TYPES.get(type);
    if (!mediaType) return `models do not take ${type.toUpperCase()}`;
    if (Math.max(width, height) > MAX_IMAGE_PIXELS)
      return `at ${width}×${height} it is over ${MAX_IMAGE_PIXELS} pixels`;
    return { data: bytes.toString('base64'), mediaType };
  } catch {
    return 'it could not be read';
  }
}
