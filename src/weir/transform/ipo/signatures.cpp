// An internal function whose callers are all known loses the parameters that it does not use, and its
// result if no caller does. In place of a pointer that it only loads a value or two from, it is passed those.
#include "weir/analysis/conventions.h"
#include "weir/analysis/known_calls.h"
#include "weir/analysis/memory.h"
#include "weir/builder/rewriter.h"
#include "weir/graph/call.h"
#include "weir/graph/effects.h"
#include "weir/transform/passes.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>

namespace weir {
namespace {

/// How many values may replace one pointer, and how many parameters there may then be.
constexpr size_t maxLoadedValues = 2, maxParameters = 6;

/// A value that the callers load, in place of these loads of the callee.
struct Loaded {
  unsigned position;
  int64_t offset;
  Node load;
  SmallVector<Value, 1> loads;
};

struct Change {
  SmallVector<unsigned, 8> kept;
  SmallVector<Loaded, 0> loaded; ///< They follow the kept parameters.
  bool dropsResult;
  llvm::Function *fresh = nullptr;
};
using Changes = llvm::DenseMap<const llvm::Function *, Change>;

llvm::AttributeList shrink(llvm::LLVMContext &context, llvm::AttributeList attributes, const Change &change) {
  SmallVector<llvm::AttributeSet, 8> parameters;
  for (unsigned position : change.kept)
    parameters.push_back(attributes.getParamAttrs(position).removeAttribute(context, llvm::Attribute::Returned));
  return llvm::AttributeList::get(context, attributes.getFnAttrs(),
                                  change.dropsResult ? llvm::AttributeSet() : attributes.getRetAttrs(), parameters);
}

/// Which nodes have a use, not counting debug records, nor a parameter that a function only passes to itself.
NodeMap<bool> findUsed(const Graph &graph) {
  NodeMap<bool> used(graph.size(), false);
  graph.forEachUse([&](Value user, unsigned position, Value operand) {
    if (!operand.isNode() || graph.is(user, Op::LandingPad))
      return;
    bool passesItOn = graph.is(operand, Op::Parameter) && graph[operand].detail == position &&
                      has(graph[user].op, trait::Calls) && CallView(graph, user).callee() == &graph.function();
    used[operand] |= !passesItOn;
  });
  return used;
}

/// The loads that are all that a parameter is used for, if each could as well come before the call.
SmallVector<Loaded, 2> findLoads(const Graph &graph, Analyses &analyses, Value parameter) {
  const llvm::Argument &argument = *graph.function().getArg(graph[parameter].detail);
  if (!argument.getType()->isPointerTy() || argument.hasPassPointeeByValueCopyAttr() || isSanitized(graph.function()))
    return {};
  auto addressOf = [&](Value pointer) { return graph.addressOf(pointer, /*maxDepth=*/1); };
  auto isDerived = [&](Value operand) { return operand.isNode() && addressOf(operand).base == parameter; };
  auto readsAsAtEntry = [&](Value load) {
    return graph.function().onlyReadsMemory() || !(graph[load].effects & effect::Reads) ||
           Memory::of(graph, analyses).lastWriterOf(load, [](Value) { return false; }) == Graph::entry;
  };
  SmallVector<Loaded, 2> found;
  for (Value user : graph.code()) {
    const Node &node = graph[user];
    if (llvm::none_of(graph.operands(user), isDerived) ||
        (node.op == Op::Gep && isDerived(user) && addressOf(user).isExact))
      continue;
    if (node.op != Op::Load || !isPassable(graph.function(), node.type) ||
        (graph.states(user).guard && graph.states(user).guard != Graph::entry) || !readsAsAtEntry(user))
      return {};
    int64_t offset = addressOf(graph.operand(user, 0)).offset;
    auto *same =
        llvm::find_if(found, [&](const Loaded &each) { return each.offset == offset && each.load.type == node.type; });
    if (same != found.end())
      same->loads.push_back(user);
    else if (found.size() == maxLoadedValues)
      return {};
    else
      found.push_back(
          {argument.getArgNo(), offset, {.op = Op::Load, .detail = node.detail, .type = node.type}, {user}});
  }
  return found;
}

/// Loads would only be multiplied, unless most calls pass a slot, which may then be promoted.
bool savesLoads(ArrayRef<KnownCalls::Site> sites, unsigned position) {
  return 2 * size_t(llvm::count_if(sites,
                                   [&](const KnownCalls::Site &site) {
                                     const Graph &graph = *site.caller->graph;
                                     return graph.is(graph.addressOf(graph.operand(site.node, position)).base,
                                                     Op::Slot);
                                   })) >=
         sites.size();
}

llvm::Function *redeclare(llvm::Function &old, const Change &change) {
  llvm::LLVMContext &context = old.getContext();
  SmallVector<Type *, 8> types(
      llvm::map_range(change.kept, [&](unsigned position) { return old.getArg(position)->getType(); }));
  for (const Loaded &each : change.loaded)
    types.push_back(each.load.type);
  auto *type = llvm::FunctionType::get(change.dropsResult ? Type::getVoidTy(context) : old.getReturnType(), types,
                                       /*isVarArg=*/false);
  llvm::Function *fresh = llvm::Function::Create(type, old.getLinkage(), old.getAddressSpace());
  old.getParent()->getFunctionList().insert(old.getIterator(), fresh);
  fresh->copyAttributesFrom(&old);
  fresh->setAttributes(shrink(context, old.getAttributes(), change));
  fresh->setComdat(old.getComdat());
  fresh->copyMetadata(&old, 0);
  fresh->takeName(&old);
  llvm::BasicBlock::Create(context, "", fresh);
  // A debugger must not call it by its source signature.
  if (llvm::DISubprogram *scope = fresh->getSubprogram(); scope && scope->getType())
    scope->replaceType(llvm::MDNode::replaceWithPermanent(scope->getType()->cloneWithCC(llvm::dwarf::DW_CC_nocall)));
  return fresh;
}

class Adapter final : public Rewriter {
public:
  Adapter(const Graph &source, Builder &builder, const Changes &changes, const Change *own)
      : Rewriter(source, builder), changes(changes), dropsResult(own != nullptr && own->dropsResult) {
    for (auto [i, each] : llvm::enumerate(own ? ArrayRef(own->loaded) : ArrayRef<Loaded>()))
      for (Value load : each.loads)
        passed[load] = Draft::parameter(own->kept.size() + i);
  }

private:
  void visit(Value id) override {
    if (Value parameter = passed.lookup(id))
      return define(id, parameter);
    if (source.is(id, Op::Return) && dropsResult)
      builder.end(source[id]);
    else
      Rewriter::visit(id);
  }

  Value addCall(Value site, const Node &call, ArrayRef<Value> operands, const Builder::Unwind *unwind) override {
    auto found = changes.find(CallView(source, site).callee());
    if (found == changes.end())
      return builder.call(call, operands, unwind);
    Context &context = builder.context();
    const Change &change = found->second;
    SmallVector<Value, 8> kept(llvm::map_range(change.kept, [&](unsigned position) { return operands[position]; }));
    builder.location = call.location;
    for (const Loaded &each : change.loaded)
      kept.push_back(builder.load(each.load.type,
                                  builder.offset(operands[each.position], each.offset, llvm::GEPNoWrapFlags::none()),
                                  each.load.align()));
    kept.push_back(context.constant(change.fresh));
    Node node = call;
    node.type = change.fresh->getReturnType();
    node.payload = context.callShape({change.fresh->getFunctionType(),
                                      shrink(context.llvm(), call.call().attributes, change),
                                      call.call().convention,
                                      {}});
    if (change.dropsResult) {
      node.flags = 0;
      node.attachments = context.filter(
          node.attachments, [](unsigned kind) { return kind == llvm::LLVMContext::MD_prof || isAliasScope(kind); });
    }
    Value result = builder.call(node, kept, unwind);
    return change.dropsResult ? context.poison(call.type) : result;
  }

  const Changes &changes;
  bool dropsResult;
  llvm::DenseMap<Value, Value> passed;
};

} // namespace

void passes::signatures(Workspace &workspace) {
  Program &program = workspace.program;
  KnownCalls calls(program);
  llvm::DenseMap<const Symbol *, NodeMap<bool>> uses;
  auto isUsed = [&](const Symbol &lambda, Value node) {
    auto [entry, isNew] = uses.try_emplace(&lambda);
    if (isNew)
      entry->second = findUsed(*lambda.graph);
    return entry->second[node];
  };

  Changes changes;
  llvm::SetVector<Symbol *> affected;
  for (Symbol &lambda : program.symbols) {
    // The addresses of its labels belong to this very function.
    if (calls.of(lambda).empty() || lambda.function()->size() > 1)
      continue;
    Change change{{},
                  {},
                  !lambda.function()->getReturnType()->isVoidTy() &&
                      llvm::none_of(calls.of(lambda),
                                    [&](const KnownCalls::Site &site) { return isUsed(*site.caller, site.node); })};
    for (Value parameter : lambda.graph->outputs(Graph::entry))
      if (isUsed(lambda, parameter)) {
        SmallVector<Loaded, 2> loads = lambda.function()->arg_size() + change.loaded.size() < maxParameters &&
                                               savesLoads(calls.of(lambda), (*lambda.graph)[parameter].detail)
                                           ? findLoads(*lambda.graph, workspace.analyses, parameter)
                                           : SmallVector<Loaded, 2>();
        llvm::append_range(change.loaded, loads);
        if (loads.empty())
          change.kept.push_back((*lambda.graph)[parameter].detail);
      }
    if (!change.dropsResult && change.kept.size() == lambda.function()->arg_size())
      continue;
    if (!permit(*lambda.graph, "dropped the unused parameters or result of {0}"))
      continue;
    change.fresh = redeclare(*lambda.function(), change);
    changes[lambda.function()] = change;
    affected.insert(&lambda);
    for (const KnownCalls::Site &site : calls.of(lambda))
      affected.insert(site.caller);
  }

  for (Symbol *lambda : affected)
    if (auto found = changes.find(lambda->function()); found != changes.end())
      program.add(*found->second.fresh);
  for (Symbol *lambda : affected) {
    llvm::Function &old = *lambda->function();
    auto found = changes.find(&old);
    const Change *change = found == changes.end() ? nullptr : &found->second;
    SmallVector<Value, 8> arguments;
    for (const llvm::Argument &argument : old.args())
      arguments.push_back(change ? program.context.poison(argument.getType()) : Draft::parameter(argument.getArgNo()));
    if (change)
      for (auto [position, original] : llvm::enumerate(change->kept))
        arguments[original] = Draft::parameter(position);
    Builder builder(*lambda->graph, change ? *change->fresh : old, workspace.analyses, Builder::Mode::Verbatim);
    Adapter(*lambda->graph, builder, changes, change).copy(arguments);
    Symbol &result = change ? *program.symbolOf(change->fresh) : *lambda;
    result.setGraph(builder.finish());
    program.updateReferences(result);
    if (change)
      Program::remove(*lambda);
  }
}

} // namespace weir
