// Command-line parsers take Electron's Node for a packaged app, and misread argv, unless this is set.
Object.assign(process, { defaultApp: true });
