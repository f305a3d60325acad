#include "weir/analysis/pointer_use.h"

#include "weir/analysis/allocation.h"
#include "weir/graph/call.h"

namespace weir {

using llvm::ModRefInfo;

PointerUse::PointerUse(const NodeTable &table, Value user, unsigned position)
    : table(table), user(user), position(position) {
  switch (table[user].op) {
  case Op::Gep:
    kind = table[user].type->isVectorTy() ? Kind::Escape : Kind::Step;
    break;
  case Op::Port:
  case Op::Select:
    kind = Kind::Choice;
    break;
  case Op::ICmp:
    kind = Kind::Comparison;
    break;
  case Op::Load:
    kind = Kind::Load;
    access = ModRefInfo::Ref;
    break;
  case Op::Store:
    if (position == 1) {
      kind = Kind::Store;
      access = ModRefInfo::Mod;
    }
    break;
  case Op::Call:
  case Op::Invoke:
    classifyCall();
    break;
  default:
    break;
  }
}

void PointerUse::classifyCall() {
  CallView call(table, user);
  if (position >= call.arguments().size())
    return;
  if (call.isLifetimeMarker()) {
    kind = Kind::Marker;
  } else if (call.isCopy() || call.isFill()) {
    // The address of a volatile access can be seen from outside.
    kind = call.isVolatileTransfer() || call.hasBundles() || table.is(user, Op::Invoke) ? Kind::Escape : Kind::Transfer;
    access = position == 0 ? ModRefInfo::Mod : ModRefInfo::Ref;
  } else {
    access = call.accessThrough(position) & call.memory().getModRef(llvm::IRMemLocation::ArgMem);
    if (Allocation allocation(table, user);
        allocation.kind == Allocation::Kind::Free && allocation.released == table.operand(user, position))
      kind = Kind::Release;
    else if (!call.captures(position))
      kind = Kind::Argument;
  }
}

Access PointerUse::bytes() const {
  if (kind == Kind::Transfer)
    return Access::ofTransfer(table, user, position);
  return isAccess() ? Access::of(table, user) : Access(table, table.operand(user, position));
}

} // namespace weir
