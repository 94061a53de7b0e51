// The build puts this in place of the SDKs' own, each of which would load a schema validator as it starts.
export const { process } = globalThis;
export const CORS_IS_POSSIBLE = false;

/** An SDK wants one for the answers to its own questions, and for results. The core checks both by itself. */
export class DefaultJsonSchemaValidator {
  getValidator(): never {
    throw new Error('The SDK is given no schema to check.');
  }
}

export { DefaultJsonSchemaValidator as AjvJsonSchemaValidator };
