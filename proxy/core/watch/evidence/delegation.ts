import { programName } from '@/lib/config/name';
import { CONTAINER_TOOL } from '@/proxy/core/transports/system/environment';

const REMOTE_SHELL = /^(docker-compose|podman-compose|devcontainer|kubectl|ssh|wsl|systemd-run|flatpak-spawn)$/;
const MOUNT = /^(-[itdPq]*v|--(volume|mount|rootfs|use-api-socket))/;

/** Whether a command line has the server run by something that is not its descendant, and may write the user's files. */
export function delegates(argv: string[]): boolean {
  // An argument may be a command line for a shell.
  const words = argv.flatMap((word) => word.split(/[\s;&|"']+/));
  return words.some((word, index) => {
    const program = programName(word);
    if (!CONTAINER_TOOL.test(program)) return REMOTE_SHELL.test(program);
    // A new container with nothing mounted cannot reach them.
    return words[index + 1] !== 'run' || words.slice(index).some((option) => MOUNT.test(option));
  });
}
