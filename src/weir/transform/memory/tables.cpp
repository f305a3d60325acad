// A slot whose every write puts the same constants in the same places becomes a constant global. The order
// does not matter: a read before the write was undefined, and may as well see the constant.
#include "weir/analysis/pointer_use.h"
#include "weir/analysis/pointers.h"
#include "weir/graph/call.h"
#include "weir/graph/constants.h"
#include "weir/graph/effects.h"
#include "weir/transform/passes.h"

#include <llvm/ADT/MapVector.h>

#include <map>

namespace weir {
namespace {

constexpr uint64_t maxTableBytes = 4096;

struct Table {
  bool isPossible = true;
  std::map<uint64_t, llvm::Constant *> parts; ///< By offset.
  SmallVector<Value, 4> writers;
};

class Collector {
public:
  explicit Collector(const Graph &graph) : graph(graph), uses(graph.analysis<PointerUses>()) {
    for (Value slot : graph.slots())
      if (!uses[slot].isCaptured() && graph[slot].type->getPointerAddressSpace() == 0 &&
          graph.sizeOfObject(slot).value_or(maxTableBytes + 1) <= maxTableBytes)
        tables[slot];
    if (tables.empty())
      return;
    graph.forEachUse([&](Value user, unsigned position, Value operand) {
      if (auto *table = tables.find(uses.rootOf(operand)); table != tables.end() && table->second.isPossible)
        table->second.isPossible = visit(user, position, table->first, table->second);
    });
    tables.remove_if([&](const auto &entry) {
      return !entry.second.isPossible || entry.second.parts.empty() ||
             !permit({graph, entry.first}, "turned {0} into constant memory");
    });
  }

  llvm::SmallMapVector<Value, Table, 4> tables;

private:
  bool visit(Value id, unsigned position, Value slot, Table &table) const {
    using enum PointerUse::Kind;
    PointerUse use(graph, id, position);
    if (use.kind == Marker)
      table.writers.push_back(id);
    if (use.kind == Store)
      return write(id, use.bytes(), graph.constant(graph.operand(id, 0)), slot, table);
    if (use.kind != Transfer || !use.writes())
      return use.kind != Comparison && !use.writes();
    Access access = use.bytes();
    return access.bytes <= maxTableBytes &&
           write(id, access, transferred(CallView(graph, id), access.bytes), slot, table);
  }

  llvm::Constant *transferred(const CallView &call, uint64_t bytes) const {
    if (const APInt *byte = graph.integer(call.arguments()[1]))
      return llvm::ConstantDataArray::getString(graph.context().llvm(), std::string(bytes, char(byte->getZExtValue())),
                                                /*AddNull=*/false);
    auto *global = graph.constant<llvm::GlobalVariable>(call.arguments()[1]);
    bool isWhole = global && global->isConstant() && global->hasDefinitiveInitializer() &&
                   graph.sizeOfObject(call.arguments()[1]) == bytes;
    return isWhole ? global->getInitializer() : nullptr;
  }

  bool write(Value id, const Access &access, llvm::Constant *value, Value slot, Table &table) const {
    if (!value || !access.isSized() || access.base != slot || access.index || access.offset < 0 ||
        std::cmp_greater(access.end(), *graph.sizeOfObject(slot)) ||
        graph.layout().getTypeAllocSize(value->getType()) != access.bytes ||
        !isStaticData(*value, graph.context().module))
      return false;
    table.writers.push_back(id);
    auto [part, isNew] = table.parts.try_emplace(access.offset, value);
    auto endOf = [&](auto entry) { return entry->first + graph.layout().getTypeAllocSize(entry->second->getType()); };
    return part->second == value && (part == table.parts.begin() || endOf(std::prev(part)) <= part->first) &&
           (std::next(part) == table.parts.end() || endOf(part) <= std::next(part)->first);
  }

  const Graph &graph;
  const PointerUses &uses;
};

llvm::GlobalVariable *makeGlobal(const Graph &graph, Value slot, const Table &table) {
  Context &context = graph.context();
  SmallVector<llvm::Constant *, 16> fields;
  uint64_t filled = 0;
  auto padTo = [&](uint64_t offset) {
    if (offset > filled)
      fields.push_back(
          llvm::Constant::getNullValue(llvm::ArrayType::get(Type::getInt8Ty(context.llvm()), offset - filled)));
  };
  for (auto [offset, value] : table.parts) {
    padTo(offset);
    fields.push_back(value);
    filled = offset + context.layout.getTypeAllocSize(value->getType());
  }
  padTo(*graph.sizeOfObject(slot));
  llvm::Constant *contents = llvm::ConstantStruct::getAnon(fields, /*Packed=*/true);
  auto *global = new llvm::GlobalVariable(
      context.module, contents->getType(), /*isConstant=*/true, llvm::GlobalValue::PrivateLinkage, contents, "table",
      nullptr, llvm::GlobalValue::NotThreadLocal, graph[slot].type->getPointerAddressSpace());
  global->setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::Global);
  global->setAlignment(graph[slot].align());
  return global;
}

} // namespace

Progress passes::tables(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  if (graph.slots().empty() || workspace.isChecked(graph.function()) ||
      graph.layout().getDefaultGlobalsAddressSpace() != 0)
    return Progress::None;
  Collector collector(graph);
  Edit edit(graph);
  for (const auto &[slot, table] : collector.tables) {
    llvm::GlobalVariable *global = makeGlobal(graph, slot, table);
    workspace.program.updateReferences(workspace.program.add(*global));
    edit.replace(slot, graph.context().constant(global));
    for (Value writer : table.writers)
      edit.remove(writer);
  }
  return apply(edit, lambda, Progress::Open);
}

} // namespace weir
