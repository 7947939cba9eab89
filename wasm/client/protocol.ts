// What the client and the workers say to each other. engine/node/worker.h explains the requests
// and replies, which are JSON; the commands are for the worker's JavaScript.
import type {
  Advising,
  Answer,
  LoggedStatement,
  RankKeys,
  Rehearsed,
} from '../adviser/protocol.ts';
import type { ClusterState } from './cluster_state.ts';
import type { SqlErrorFields } from './errors.ts';
import type { Listing } from './parts.ts';
import type { Profile } from './profile.ts';
import type { SessionSignal, SocketReply, SocketRequest } from './socket_protocol.ts';
import type { Field, Scalar, Summary } from './types.ts';
import type { WarehouseSetting } from './warehouse.ts';

export const LEADER = -1;
export const CLIENT = -2;
export const MAX_NODES = 16;

export type WireParameter = { text?: string; type: string; json?: string } | null;

export interface QueryRequest {
  type: 'query';
  session: number;
  sql: string;
  params?: WireParameter[];
  script?: boolean;
  stream?: boolean;
  textValues?: boolean;
  progress?: boolean;
  advising?: Advising;
}

export interface Shape {
  nodes: number;
  replicas: number;
  warehouse: WarehouseSetting;
}

/** `volume` and `source` are the numbers of a stored database and of a dump. */
export type Origin = Partial<Shape> & { volume?: number; source?: number };

export interface ResumeRequest extends Origin {
  type: 'resume';
  poolNodes: number;
  spaces: { id: number }[];
  sessions: { id: number; state: string }[];
}

export type Request =
  | QueryRequest
  | SocketRequest
  | ResumeRequest
  | ({ type: 'open' | 'examine' } & Origin)
  | { type: 'resize'; session: number; nodes: number }
  | { type: 'dump'; session: number; volume: number }
  | { type: 'cluster'; session: number; after?: number }
  | { type: 'advise'; session: number; advising: Advising }
  | { type: 'session' | 'clone' | 'stage' | 'reset' | 'save' | 'close'; session: number };

/** It has only the members that its kind of request gives. */
export interface Done extends Shape {
  session: number;
  space: number;
  state?: string;
  cluster: ClusterState;
  log: LoggedStatement[];
  advice: Answer;
}

/** These get no reply of their own. */
export type Signal =
  | { type: 'more' | 'cancel' }
  | { type: 'lost' | 'revived'; node: number }
  | { type: 'takeover'; generation: number; lastId: number; spaces: { id: number }[] }
  | ({
      type: 'answer';
      file?: string;
      params?: WireParameter[];
      error?: object;
    } & Partial<Listing>);

export type PartialReply =
  | { type: 'fields'; fields: Field[] }
  | { type: 'rows'; rows: Scalar[][] }
  | Rehearsed
  | ({ type: 'result'; profileText: string } & Omit<Summary, 'profile'>);

/** What a COPY asks of the client. */
export type CopyReply =
  | { type: 'list' | 'decode'; file: string }
  | { type: 'hold'; text: string }
  | { type: 'unpack'; file: string; encoding?: string }
  | { type: 'pack'; file: string; fields: Field[] }
  | { type: 'packed' };

export type Reply = { id: number } & (
  | PartialReply
  | SocketReply
  | SessionSignal
  | { type: 'progress'; profile: Profile }
  | CopyReply
  | RankKeys
  | { type: 'state'; state: string }
  | ({ type: 'done' } & Done)
  | ({ type: 'error' } & SqlErrorFields)
);

/** A Blob in a browser. Under Node, a file descriptor, which all threads share. */
export type SharedFile = Blob | number;

/** Where a volume's bytes are: in a dataDir's file, in a file to be read only, or else in memory. */
export interface VolumePlace {
  stored?: string;
  file?: SharedFile;
}

/** A worker answers each command, in order, with an Outcome. */
export type Command =
  | { kind: 'start'; address: number; module: WebAssembly.Module; timeZonesUrl: string }
  | { kind: 'peer'; address: number; port: MessagePort }
  | { kind: 'decoders'; url: string }
  | { kind: 'file'; name: string; file: SharedFile | undefined }
  | { kind: 'openVolume'; volume: number; place: VolumePlace }
  | { kind: 'closeVolume'; volume: number };

export interface Outcome {
  kind: 'done';
  error?: SqlErrorFields;
  /** What a volume in memory held when it was closed. */
  bytes?: Blob;
}

/** A string is a request, and each ArrayBuffer is a reply. */
export type ToWorker = Command | string;
export type FromWorker = ArrayBuffer[] | Outcome | { kind: 'crash'; reason: string } | FilePart;

/** A browser has no paths, so COPY TO sends its file to the client. Offset 0 starts it afresh. */
export interface FilePart {
  kind: 'filePart';
  name: string;
  offset: number;
  bytes: Blob;
}
