import { jsonSchemas } from '../electron/core/config/json-schema.ts';
import { writeText } from '../electron/core/system/files.ts';

for (const [name, text] of Object.entries(jsonSchemas())) writeText(`docs/schema/${name}`, text);
