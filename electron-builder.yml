appId: app.tributary.desktop
productName: Tributary
icon: electron/shell/icon.png
artifactName: ${name}-${version}-${os}-${arch}.${ext}
# The app does not update itself.
publish: null
directories:
  output: dist
files:
  - out
  - LICENSE
  - '!**/node_modules/keytar/{build,src,script}'
  - '!**/node_modules/keytar/prebuilds/!(${platform}-${arch})/**'
  - '!**/node_modules/**/{docs,*.map}'
  - '!**/node_modules/@anthropic-ai/sandbox-runtime/vendor/{srt-win,java-proxy-agent}'
  - '!**/node_modules/@node-llama-cpp/!(*-${arch}|*-${arch}-*)/**'
# A native module or a program cannot be loaded from inside the archive.
asarUnpack:
  - '**/node_modules/keytar/prebuilds/**'
  - '**/node_modules/@node-llama-cpp/*/bins/**'
  - '**/node_modules/@anthropic-ai/sandbox-runtime/vendor/seccomp/**'
# keytar and llama.cpp ship their binaries, and those work with any Electron.
npmRebuild: false
fileAssociations:
  - { ext: mcpb, name: MCP bundle, mimeType: application/x-mcpb, role: Viewer }
  - { ext: dxt, name: MCP bundle, mimeType: application/x-dxt, role: Viewer }
linux:
  executableName: tributary
  category: Development
  syncDesktopName: true
  # scripts/package/deb.js makes the deb.
  target: AppImage
# By default its menu entry would always turn Chromium's sandbox off.
appImage:
  executableArgs: []
mac:
  category: public.app-category.developer-tools
  # An ad-hoc signature, without which Apple silicon does not start it. It is not notarised.
  identity: '-'
  target: dmg
win:
  target: nsis
