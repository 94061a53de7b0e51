import { dialog } from 'electron';
import { explain, toProblem } from '#shared/failure.ts';

export function showFailure(error: unknown): void {
  dialog.showErrorBox('Tributary', explain(toProblem(error)));
}
