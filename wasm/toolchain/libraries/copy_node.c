// Stands in for PostgreSQL's nodes/copyfuncs.c, which copies every kind of node. The grammar copies
// one: the type of the only column of RETURNS TABLE, to mark the copy as a set. Nothing changes the
// type's lists afterwards, so the two share them.
#include "postgres.h"

#include "nodes/parsenodes.h"

void* copyObjectImpl(const void* from) {
  if (!IsA(from, TypeName)) elog(ERROR, "cannot copy node type %d", (int)nodeTag(from));
  TypeName* copy = makeNode(TypeName);
  *copy = *(const TypeName*)from;
  return copy;
}
