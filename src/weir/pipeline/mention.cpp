#include "weir/pipeline/mention.h"

#include "weir/graph/call.h"

#include <llvm/IR/DebugInfo.h>

namespace weir {
namespace {

constexpr const char *unnamedVariable = "a local variable";
/// How far from a node without a location another's may be borrowed.
constexpr uint32_t maxDistance = 16;

std::string quoted(llvm::StringRef words, llvm::StringRef name) { return (words + "'" + name + "'").str(); }

bool isInSource(const llvm::DILocation *location) { return location != nullptr && location->getLine() != 0; }

/// A variable without a declaration is placed where it is first mentioned.
void placeEarlier(Mention &variable, const llvm::DILocation *use) {
  auto place = [](const llvm::DILocation *at) { return std::pair(at->getLine(), at->getColumn()); };
  if (isInSource(use) && (!variable.location || place(use) < place(variable.location)))
    variable.location = use;
}

Mention mentionOf(const llvm::AllocaInst &slot) {
  Mention mention{slot.hasName() ? quoted("the variable ", slot.getName()) : unnamedVariable, nullptr,
                  slot.getFunction()};
  // A parameter belongs to the function's own line.
  bool isParameter = llvm::any_of(slot.users(), [](const llvm::User *user) {
    const auto *store = dyn_cast<llvm::StoreInst>(user);
    return store && isa<llvm::Argument>(store->getValueOperand());
  });
  for (const llvm::User *user : slot.users())
    placeEarlier(mention, cast<llvm::Instruction>(user)->getDebugLoc());
  SmallVector<llvm::DbgVariableRecord *> records = llvm::at::getDVRAssignmentMarkers(&slot);
  llvm::append_range(records, llvm::findDVRDeclares(const_cast<llvm::AllocaInst *>(&slot)));
  for (const llvm::DbgVariableRecord *record : records) {
    mention.words = quoted("the variable ", record->getVariable()->getName());
    placeEarlier(mention, record->getDebugLoc());
  }
  mention.location = isParameter ? nullptr : mention.location;
  return mention;
}

std::string wordsFor(const NodeTable &table, const Node &node, ArrayRef<Value> operands) {
  if (has(node.op, trait::Calls)) {
    const llvm::Function *callee = CallView(table, node, operands).callee();
    return callee ? quoted("the call of ", callee->getName()) : "the indirect call";
  }
  if (node.op == Op::Theta)
    return "the loop";
  if (node.op == Op::Exit)
    return "the jump";
  if (has(node.op, trait::Gamma | trait::Label))
    return has(node.op, trait::Gamma) ? "the branch" : "the code";
  return std::string("the ") + (node.op == Op::Generic ? node.prototype()->getOpcodeName() : textOf(node.op));
}

const llvm::DILocation *locationNear(const NodeTable &table, Value id) {
  if (const llvm::MDNode *loop = table.is(id, Op::Theta) ? table[id].loop().id : nullptr)
    for (const llvm::MDOperand &operand : loop->operands())
      if (const auto *start = dyn_cast_if_present<llvm::DILocation>(operand.get()))
        return start;
  // A label belongs with what follows it, and any other node with what came before.
  int step = has(table[id].op, trait::Label) ? 1 : -1;
  for (uint32_t i = id.index(), read = 0; i < table.size() && read < maxDistance; i += step, ++read)
    if (const Node &node = table[Value::node(i)]; node.op != Op::Debug && isInSource(node.location))
      return node.location;
  return nullptr;
}

} // namespace

const Mention &Namer::slotOf(const NodeTable &table, Value slot) {
  auto [entry, isNew] = slots.try_emplace(&table);
  for (Value user : isNew ? table.all() : NodeRange{slot, slot})
    for (Value operand : table.operands(user)) {
      Value base = table.is(operand, Op::Gep) ? table.addressOf(operand).base : operand;
      if (!table.is(base, Op::Slot))
        continue;
      Mention &mention = entry->second[base];
      placeEarlier(mention, table[user].location);
      if (!table.is(user, Op::Debug) || !mention.words.empty())
        continue;
      const DebugRecord &record = table[user].record();
      if (record.kind == DebugRecord::Kind::Declare ||
          (record.kind == DebugRecord::Kind::Assign && operand == table.operands(user).back()))
        mention.words = quoted("the variable ", cast<llvm::DIVariable>(record.subject)->getName());
    }
  return entry->second[slot];
}

Mention Namer::mention(const RemarkTarget &target) {
  if (const auto *slot = dyn_cast_if_present<llvm::AllocaInst>(target.value))
    return mentionOf(*slot);
  if (target.value)
    return {quoted("", target.value->getName()), nullptr, dyn_cast<llvm::Function>(target.value)};
  const NodeTable &table = *target.table;
  const llvm::Function *function = &table.function();
  if (target.node)
    return {wordsFor(table, *target.node, target.operands), target.node->location, function};
  if (!target.id)
    return {quoted("", function->getName()), nullptr, function};
  if (!table.is(target.id, Op::Slot))
    return {wordsFor(table, table[target.id], table.operands(target.id)), locationNear(table, target.id), function};
  const Mention &slot = slotOf(table, target.id);
  return {slot.words.empty() ? unnamedVariable : slot.words, slot.location, function};
}

} // namespace weir
