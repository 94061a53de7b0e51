import { z } from 'zod';

/** Each source's apps are served from an origin of their own under this scheme. */
export const APP_SCHEME = 'tributary-app';

/** `reaches`: the addresses that the app has declared, and is allowed. */
export const openedAppSchema = z.object({ id: z.string(), url: z.string(), reaches: z.array(z.string()) });

export type OpenedApp = Readonly<z.infer<typeof openedAppSchema>>;
