// The volumes that the client has had opened for the engine, by their numbers.
import { SqlError } from '../client/errors.ts';
import type { Command, Outcome, SharedFile, VolumePlace } from '../client/protocol.ts';
import { memoryVolume } from './blocks.ts';
import type { Environment, Volume } from './environment.ts';

type VolumeCommand = Extract<Command, { volume: number }>;

function dumpVolume(environment: Environment, file: SharedFile): Volume {
  const refuse = () => {
    throw new SqlError({ code: '25006', message: 'a dump is only read' });
  };
  return {
    size: () => environment.fileSize(file),
    read: (offset, into) => environment.readFile(file, offset, into),
    write: refuse,
    sync: refuse,
    truncate: refuse,
    close: () => undefined,
  };
}

export class Volumes {
  readonly #environment: Environment;
  readonly #open = new Map<number, Volume>();

  constructor(environment: Environment) {
    this.#environment = environment;
  }

  get(number: number): Volume {
    const volume = this.#open.get(number);
    if (!volume) throw new SqlError({ code: '08003', message: 'the stored database is closed' });
    return volume;
  }

  async obey(command: VolumeCommand): Promise<Partial<Outcome>> {
    try {
      if (command.kind === 'openVolume') {
        this.#open.set(command.volume, await this.#openAt(command.place));
        return {};
      }
      const volume = this.#open.get(command.volume);
      this.#open.delete(command.volume);
      return { bytes: volume?.close() };
    } catch (error) {
      if (!(error instanceof SqlError)) return { error: { code: '58030', message: String(error) } };
      const { code, message, detail, hint } = error;
      return { error: { code, message, detail, hint } };
    }
  }

  async #openAt({ stored, file }: VolumePlace): Promise<Volume> {
    if (stored !== undefined) return this.#environment.openStored(stored);
    return file === undefined ? memoryVolume() : dumpVolume(this.#environment, file);
  }
}
