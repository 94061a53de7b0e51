// The least that an Electron app with a box to type in can be.
import { app, BrowserWindow } from 'electron';

app.setPath('userData', `${process.env.TRIBUTARY_HOME}/electron`);
void app
  .whenReady()
  .then(() =>
    new BrowserWindow({ width: 1240, height: 800 }).loadURL('data:text/html,<textarea autofocus></textarea>'),
  );
