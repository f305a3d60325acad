#include "weir/analysis/globals.h"

#include "weir/analysis/pointer_use.h"
#include "weir/graph/constants.h"

#include <llvm/Analysis/ConstantFolding.h>

namespace weir {

using llvm::GlobalVariable;
using llvm::ModRefInfo;

/// Past these, a variable counts as read or written everywhere, and a function as touching all variables.
static constexpr size_t maxAccesses = 16, maxFootprint = 32;

static void addAccess(SmallVectorImpl<Access> &accesses, Access access) {
  // Only the scale of an index means anything in another function.
  access.index = access.index ? Value::constant(0) : Value();
  if (llvm::any_of(accesses, [&](const Access &known) { return !known.isSized() || known.contains(access); }))
    return;
  if (access.base != access.object || accesses.size() == maxAccesses) {
    access.bytes = Access::anywhere;
    accesses.clear();
  }
  accesses.push_back(access);
}

/// Whether a store writes what the initializer has there.
static bool restoresInitializer(const Graph &graph, Value store, const Access &access) {
  auto *global = graph.constant<GlobalVariable>(access.base);
  llvm::Constant *value = graph.constant(graph.operand(store, 0));
  return global && value && !access.index &&
         value == llvm::ConstantFoldLoadFromConst(global->getInitializer(), value->getType(),
                                                  APInt(64, access.offset, /*isSigned=*/true), graph.layout());
}

void GlobalFacts::visitUse(const Graph &graph, Value user, unsigned position, Variable &variable) {
  using enum PointerUse::Kind;
  PointerUse use(graph, user, position);
  variable.escapes |= !use.isAccess() && use.kind != Step && use.kind != Argument;
  variable.isPrivate &= use.kind == Load || use.kind == Store || use.kind == Step;
  if (use.kind != Store && use.kind != Step && !variable.escapes)
    addAccess(variable.reads, use.bytes());
  // Whatever a callee's attributes say of memory, they may come to say less.
  if (!use.writes() && !(use.kind == Argument && llvm::isModSet(CallView(graph, user).accessThrough(position))))
    return;
  Access access = use.bytes();
  if (use.kind == Store && restoresInitializer(graph, user, access)) {
    variable.restoresItself = true;
    if (variable.range && !graph.typeOf(graph.operand(user, 0))->isIntegerTy(variable.range->getBitWidth()))
      variable.range.reset();
    return;
  }
  addAccess(variable.writes, access);
  const APInt *number = use.kind == Store && graph.constant<GlobalVariable>(graph.operand(user, 1))
                            ? graph.integer(graph.operand(user, 0))
                            : nullptr;
  if (variable.range && number && number->getBitWidth() == variable.range->getBitWidth())
    variable.range = variable.range->unionWith(*number);
  else
    variable.range.reset();
}

void GlobalFacts::escape(const llvm::GlobalValue &symbol) {
  if (auto found = variables.find(dyn_cast<GlobalVariable>(&symbol)); found != variables.end())
    found->second.escapes = true;
}

/// The variable that a constant is an address in. One that it names in any other way escapes.
GlobalFacts::Variable *GlobalFacts::visitConstant(const Context &context, Value constant) {
  llvm::Value *base = context[context[constant].base].value;
  forEachSymbolIn(context[constant].value, [&](const llvm::GlobalValue &symbol) {
    if (&symbol != base)
      escape(symbol);
  });
  auto found = variables.find(dyn_cast<GlobalVariable>(base));
  return found == variables.end() ? nullptr : &found->second;
}

void GlobalFacts::visitUses(const Graph &graph) {
  NodeMap<Variable *> derivedFrom(graph.size(), nullptr);
  SmallVector<Value, 16> ports;
  for (Value user : graph.code()) {
    if (graph.is(user, Op::Port))
      ports.push_back(user);
    for (auto [position, operand] : llvm::enumerate(graph.operands(user))) {
      Variable *variable = operand.isNode() ? derivedFrom[operand] : nullptr;
      if (operand.isConstant() && !graph.integer(operand))
        variable = visitConstant(graph.context(), operand);
      if (!variable)
        continue;
      visitUse(graph, user, position, *variable);
      // An alias query must be able to see the variable from any pointer into it.
      if (graph.is(user, Op::Gep)) {
        derivedFrom[user] = variable;
        variable->isPrivate &= graph.addressOf(user, /*maxDepth=*/4).base.isConstant();
      }
    }
  }
  // A loop's port may name a pointer that comes later.
  for (Value port : ports)
    for (Value operand : graph.operands(port))
      if (operand.isNode() && derivedFrom[operand])
        derivedFrom[operand]->escapes = true;
}

bool GlobalFacts::addFootprint(const Graph &graph, const Group &group, Footprint &footprint) const {
  for (Value id : graph.all()) {
    Op op = graph[id].op;
    if (op == Op::Load || op == Op::Store) {
      if (auto *global = graph.constant<GlobalVariable>(graph.addressOf(graph.operands(id).back()).base);
          isPrivate(global))
        footprint[global] |= op == Op::Load ? ModRefInfo::Ref : ModRefInfo::Mod;
    } else if (op == Op::Generic && (graph[id].effects & effect::Writes)) {
      // It may wait for another thread, which may run any function.
      return false;
    } else if (has(op, trait::Calls)) {
      CallView call(graph, id);
      if (auto known = footprints.find(call.callee()); known != footprints.end())
        for (auto [global, access] : known->second)
          footprint[global] |= access;
      else if (llvm::isModOrRefSet(call.memory().getModRef(llvm::IRMemLocation::Other)) &&
               (group.members.size() > maxFootprint ||
                llvm::none_of(group.members, [&](Symbol *member) { return member->global == call.callee(); })))
        return false;
    }
    if (footprint.size() > maxFootprint)
      return false;
  }
  return true;
}

void GlobalFacts::analyze(Program &program) {
  variables.clear();
  footprints.clear();
  for (const Symbol &symbol : program.symbols)
    if (auto *global = dyn_cast<GlobalVariable>(symbol.global);
        global && !symbol.isRemoved && global->hasLocalLinkage() && !global->isConstant() &&
        global->hasDefinitiveInitializer() && !global->hasSection()) {
      Variable &variable = variables[global];
      if (auto *first = dyn_cast<llvm::ConstantInt>(global->getInitializer()); first && first->getType()->isIntegerTy())
        variable.range.emplace(first->getValue());
    }
  if (variables.empty())
    return;
  for (const Symbol &symbol : program.symbols) {
    if (symbol.graph) {
      visitUses(*symbol.graph);
      for (llvm::Value *operand : symbol.global->operands())
        forEachSymbolIn(operand, [&](const llvm::GlobalValue &named) { escape(named); });
    } else {
      // An initializer, an alias, or a function that is not lifted.
      for (const Symbol *used : symbol.references)
        escape(*used->global);
    }
  }
  for (auto entry = variables.begin(); entry != variables.end(); ++entry)
    if (entry->second.escapes)
      variables.erase(entry);

  for (const Group &group : program.callOrder()) {
    Footprint footprint;
    auto isKnown = [&](const Symbol *lambda) {
      return lambda->global->hasExactDefinition() && addFootprint(*lambda->graph, group, footprint);
    };
    if (llvm::all_of(group.members, isKnown))
      for (const Symbol *lambda : group.members)
        footprints[lambda->function()] = footprint;
  }
}

bool GlobalFacts::isUnwritten(const GlobalVariable *global, const Access &access) const {
  const Variable *variable = find(global);
  return variable != nullptr && access.base == access.object &&
         llvm::none_of(variable->writes, [&](const Access &write) { return write.mayOverlap(access); });
}

bool GlobalFacts::isUnread(const GlobalVariable *global, const Access &access) const {
  const Variable *variable = find(global);
  return variable != nullptr && llvm::none_of(variable->reads, [&](const Access &read) {
           return access.base != access.object || read.mayOverlap(access);
         });
}

std::optional<llvm::ConstantRange> GlobalFacts::rangeOf(const GlobalVariable *global, Type *type) const {
  return find(global) && global->getValueType() == type ? find(global)->range : std::nullopt;
}

ModRefInfo GlobalFacts::accessBy(const CallView &call, const GlobalVariable *global) const {
  auto footprint = isPrivate(global) ? footprints.find(call.callee()) : footprints.end();
  return footprint == footprints.end() ? ModRefInfo::ModRef : footprint->second.lookup(global);
}

} // namespace weir
