// Makes the deb from the unpacked app, with the system's dpkg-deb. electron-builder's own needs a download and a
// homepage. It also asks as root whether user namespaces are allowed, so it never lets Chromium's helper stand in.
import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { apparmorProfile } from '../setup/chromium-sandbox.js';
import { root, step } from '../setup/run.js';

const APP = '/opt/Tributary';
const PROFILE = '/etc/apparmor.d/tributary';
const BUNDLES = ['mcpb', 'dxt'];
const DEPENDS = [
  'bubblewrap',
  'libasound2t64 | libasound2',
  'libgbm1',
  'libgtk-3-0',
  'libnotify4',
  'libnss3',
  'libsecret-1-0',
  'socat',
  'xdg-utils',
];

/** An AppArmor before version 4 cannot read the profile, and does not need it. In a chroot it cannot be loaded. */
const AFTER_INSTALL = `#!/bin/sh
set -e
if [ "$1" = configure ] && apparmor_parser --skip-kernel-load --skip-cache ${APP}/apparmor-profile >/dev/null 2>&1; then
  cp ${APP}/apparmor-profile ${PROFILE}
  apparmor_parser --replace --skip-cache ${PROFILE} || true
fi
`;
const AFTER_REMOVAL = `#!/bin/sh
set -e
if { [ "$1" = remove ] || [ "$1" = purge ]; } && [ -f ${PROFILE} ]; then
  apparmor_parser --remove ${PROFILE} 2>/dev/null || true
  rm ${PROFILE}
fi
`;

/**
 * Gives the file's path.
 * @param {string} unpacked
 */
export function makeDeb(unpacked) {
  /** @type {unknown} */
  const parsed = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const { name, productName, desktopName, version, description, author } =
    /** @type {typeof import('../../package.json')} */ (parsed);
  const arch = execFileSync('dpkg', ['--print-architecture'], { encoding: 'utf8' }).trim();
  const tree = join(dirname(unpacked), 'deb');
  const at = (/** @type {string} */ path) => {
    mkdirSync(dirname(join(tree, path)), { recursive: true });
    return join(tree, path);
  };
  /** @type {(path: string, lines: string[]) => void} */
  const write = (path, lines) => writeFileSync(at(path), `${lines.join('\n')}\n`);

  rmSync(tree, { recursive: true, force: true });
  cpSync(unpacked, at(APP), { recursive: true, verbatimSymlinks: true });
  symlinkSync(`${APP}/${name}`, at(`/usr/bin/${name}`));
  cpSync(join(root, 'electron/shell/icon.png'), at(`/usr/share/icons/hicolor/512x512/apps/${name}.png`));
  cpSync(join(root, 'LICENSE'), at(`/usr/share/doc/${name}/copyright`));
  write(`${APP}/apparmor-profile`, apparmorProfile(name, `${APP}/${name}`));
  write(`/usr/share/applications/${desktopName}`, [
    '[Desktop Entry]',
    'Type=Application',
    `Name=${productName}`,
    `Comment=${description}`,
    `Exec=${APP}/${name} %U`,
    `Icon=${name}`,
    `StartupWMClass=${name}`,
    'Categories=Development;',
    `MimeType=${BUNDLES.map((type) => `application/x-${type};`).join('')}`,
  ]);
  write(`/usr/share/mime/packages/${name}.xml`, [
    '<?xml version="1.0" encoding="utf-8"?>',
    '<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">',
    ...BUNDLES.map(
      (type) =>
        `  <mime-type type="application/x-${type}"><comment>MCP bundle</comment><glob pattern="*.${type}"/></mime-type>`,
    ),
    '</mime-info>',
  ]);
  const kilobytes = parseInt(execFileSync('du', ['-sk', tree], { encoding: 'utf8' }));
  write('DEBIAN/control', [
    `Package: ${name}`,
    // To dpkg, a version with a hyphen comes after the one without, and one with a tilde before it.
    `Version: ${version.replace('-', '~')}`,
    `Architecture: ${arch}`,
    `Maintainer: ${author}`,
    `Installed-Size: ${kilobytes}`,
    `Depends: ${DEPENDS.join(', ')}`,
    'Section: devel',
    'Priority: optional',
    `Description: ${description}`,
  ]);
  writeFileSync(at('DEBIAN/postinst'), AFTER_INSTALL, { mode: 0o755 });
  writeFileSync(at('DEBIAN/postrm'), AFTER_REMOVAL, { mode: 0o755 });
  step('chmod', ['-R', 'u=rwX,go=rX', tree]);
  // Chromium uses it only where it may not make a user namespace.
  chmodSync(at(`${APP}/chrome-sandbox`), 0o4755);

  const file = join(dirname(unpacked), `${name}-${version}-linux-${arch}.deb`);
  step('dpkg-deb', ['--root-owner-group', '--build', tree, file]);
  rmSync(tree, { recursive: true });
  return file;
}
