// What `clusterState` tells of a database's nodes and replicas. docs/replicas.md explains the events.

export type ReplicaRole = 'leader' | 'follower' | 'candidate' | 'learner' | 'down';

export interface ClusterState {
  /** The time of day, as `Date.now()` counts it. */
  timeMs: number;
  replicas: number;
  shards: number;
  nodes: ClusterNode[];
  copies: ShardCopy[];
  /** Nothing more will happen until the next statement or fault. */
  isSettled: boolean;
  /** The oldest first. */
  events: ClusterEvent[];
}

export interface ClusterNode {
  node: number;
  state: 'up' | 'killed' | 'isolated';
  slowFactor: number;
}

/** A row of `sys.replicas`. */
export interface ShardCopy {
  /** The catalog's group is -1. */
  shard: number;
  node: number;
  role: ReplicaRole;
  term: number;
  commitIndex: number;
  lastIndex: number;
  bytes: number;
}

export type ClusterEventKind =
  | 'pre_vote'
  | 'candidate'
  | 'vote'
  | 'elected'
  | 'stepped_down'
  | 'append'
  | 'stored'
  | 'committed'
  | 'snapshot'
  | 'joined'
  | 'promoted'
  | 'removed'
  | 'commit'
  | 'retry'
  | 'error'
  | 'kill'
  | 'wipe'
  | 'restart'
  | 'isolate'
  | 'heal'
  | 'slow'
  | 'death';

export interface ClusterEvent {
  /** Later ones have higher numbers. */
  id: number;
  timeMs: number;
  kind: ClusterEventKind;
  /** The leader worker is -1. */
  node: number;
  shard: number;
  term: number;
  /** In the group's log, or for `slow` the factor. */
  index: number;
  /** The other node that it concerns, or -1. */
  peer: number;
  /** The SQLSTATE of an `error`. */
  code?: string;
}
