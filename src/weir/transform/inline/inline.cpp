// Inlining is the same sweep as `simplify`, which at a chosen call goes on through the callee's graph.
// The callee's body folds with the actual arguments as it is copied, and its own calls are judged anew.
#include "weir/transform/inline/inline.h"

#include "weir/analysis/frequency.h"
#include "weir/transform/inline/library_calls.h"
#include "weir/transform/inline/policy.h"
#include "weir/transform/inline/relocate.h"
#include "weir/transform/inline/scopes.h"
#include "weir/transform/scalar/simplify.h"

namespace weir {
namespace {

using llvm::Attribute;
namespace Intrinsic = llvm::Intrinsic;

/// How deep bodies nest within one sweep. Callees are finished first, so depth is rarely needed.
constexpr unsigned maxNesting = 8;

/// Sweeps a function's own graph.
class Inliner : public Simplifier {
public:
  Inliner(const Graph &source, Builder &builder, InlinePolicy &policy, const Inliner *outer = nullptr,
          float entryFrequency = 1)
      : Simplifier(source, builder), policy(policy), outer(outer), nesting(outer ? outer->nesting + 1 : 0),
        entryFrequency(entryFrequency) {}

protected:
  Value addCall(Value site, const Node &call, ArrayRef<Value> operands, const Builder::Unwind *unwind) override;

private:
  float frequencyOf(Value site);
  Value callOneOf(ArrayRef<llvm::Function *> callees, Value site, const Node &call, ArrayRef<Value> operands,
                  const Builder::Unwind *unwind);
  bool isBeingCopied(const llvm::Function *function) const {
    return &source.function() == function || (outer != nullptr && outer->isBeingCopied(function));
  }
  Value copyByValue(Value pointer, const llvm::Argument &parameter, SmallVectorImpl<Value> &temporaries);
  void noteEscape(Value argument);

  InlinePolicy &policy;
  const Inliner *outer;
  unsigned nesting;
  float entryFrequency;
};

/// Sweeps a callee's graph in place of a call.
class Expansion final : public Inliner {
public:
  Expansion(const Graph &callee, Builder &builder, InlinePolicy &policy, const Inliner &caller, float frequency,
            const Node &call, const Builder::Unwind *unwind, ArrayRef<Value> slowLabels)
      : Inliner(callee, builder, policy, &caller, frequency), relocator(builder.draft, call, callee.function()),
        call(call), unwind(unwind), slowLabels(slowLabels) {
    if (builder.simplifies() && slowLabels.empty() && Scopes::areWorthKeeping(callee))
      scopes.emplace(callee);
  }

  /// Returns the callee's result. `temporaries` are slots that live just as long as the call.
  Value expand(ArrayRef<Value> arguments, SmallVector<Value, 4> temporaries, llvm::DILocation *location) {
    bool growsStack = false;
    NodeMap<bool> hasMarker(source.slots().last.index(), false);
    if (source[Graph::entry].effects & effect::Frame || !source.slots().empty())
      for (Value node : source.all()) {
        growsStack |= source.is(node, Op::Alloca);
        if (source.is(node, Op::Call) && CallView(source, node).isLifetimeMarker() &&
            hasMarker.covers(source.operand(node, 0)))
          hasMarker[source.operand(node, 0)] = true;
      }
    for (Value slot : source.slots()) {
      Inliner::visit(slot);
      if (!hasMarker[slot])
        mark(Intrinsic::lifetime_start, temporaries.emplace_back(map(slot)), location);
    }
    Type *stackType = source.layout().getAllocaPtrType(builder.context().llvm());
    Value stack = growsStack ? builder.intrinsic(Intrinsic::stacksave, stackType, {}) : Value();

    if (scopes)
      for (llvm::MDNode *list : scopes->parameterLists())
        declare(list);
    copy(arguments);
    if (continuation) {
      SmallVector<Value, 1> passed;
      builder.enter(*continuation, passed);
      result = passed.empty() ? Value() : passed[0];
    }
    if (builder.isReachable()) {
      for (Value slot : temporaries)
        mark(Intrinsic::lifetime_end, slot, location);
      if (stack)
        builder.intrinsic(Intrinsic::stackrestore, stackType, stack);
    }
    return result;
  }

private:
  void mark(Intrinsic::ID marker, Value slot, llvm::DILocation *location) {
    builder.location = location;
    builder.intrinsic(marker, builder.draft.typeOf(slot), slot);
  }

  void declare(llvm::MDNode *list) {
    builder.intrinsic(Intrinsic::experimental_noalias_scope_decl, {},
                      builder.context().constant(llvm::MetadataAsValue::get(builder.context().llvm(), list)));
  }

  void leaveWith(ArrayRef<Value> results) {
    continuation = continuation ? continuation : builder.addLabel();
    builder.jump(*continuation, results);
  }

  /// The call that is left is marked, so that the next sweep does not take the fast path out of it again.
  void visitLabel(Value label) override {
    Inliner::visitLabel(label);
    if (!builder.isReachable() || !llvm::is_contained(slowLabels, label))
      return;
    Context &context = builder.context();
    CallShape shape = call.call();
    shape.attributes = shape.attributes.addFnAttribute(context.llvm(), Attribute::NoInline);
    Node slow = call;
    slow.payload = context.callShape(shape);
    SmallVector<Value, 8> operands;
    for (Value parameter : source.outputs(Graph::entry))
      operands.push_back(map(parameter));
    operands.push_back(context.constant(&source.function()));
    Value value = builder.call(slow, operands, unwind);
    if (builder.isReachable())
      leaveWith(call.hasValue() ? ArrayRef(value) : ArrayRef<Value>());
  }

  Node adapt(Value id) override {
    Node node = source[id];
    relocator.relocate(node);
    if (scopes)
      scopes->annotate(id, node);
    return node;
  }

  void visit(Value id) override {
    Op op = source[id].op;
    if (op == Op::Return && !continuation && id.next() == source.all().last) {
      // The only return: the caller's block simply goes on.
      result = source.operands(id).empty() ? Value() : map(source.operand(id, 0));
    } else if (op == Op::Return) {
      leaveWith(mapOperands(id));
    } else if (op == Op::Resume && unwind) {
      builder.jump(unwind->target, mapOperands(id));
    } else if (op != Op::Slot && relocator.keeps(source, id)) {
      Inliner::visit(id);
    } else if (op == Op::Call && scopes) {
      auto *list = cast<llvm::MetadataAsValue>(builder.context()[source.operand(id, 0)].value);
      declare(scopes->renew(cast<llvm::MDNode>(list->getMetadata())));
    }
  }

  /// A landing pad of the callee must also stop for what the call's own pad catches.
  const Builder::Unwind *unwindOf(Value site, Builder::Unwind &storage) override {
    if (!Inliner::unwindOf(site, storage))
      return unwind;
    if (!unwind)
      return &storage;
    for (Value clause : unwind->clauses)
      if (!llvm::is_contained(storage.clauses, clause))
        storage.clauses.push_back(clause);
    storage.pad.detail |= unwind->pad.detail;
    return &storage;
  }

  Relocator relocator;
  const Node &call;
  const Builder::Unwind *unwind;
  ArrayRef<Value> slowLabels;
  std::optional<Scopes> scopes;
  std::optional<Label> continuation;
  Value result;
};

float Inliner::frequencyOf(Value site) {

  // What precedes `unreachable` runs once at most.
  Value last = source.straightRun(source.is(site, Op::Invoke) ? source.normalArmOf(site) : source.runOf(site)).last;
  return source.is(last, Op::Unreachable) ? 0 : entryFrequency * weir::frequencyOf(source, site);
}

Value Inliner::copyByValue(Value pointer, const llvm::Argument &parameter, SmallVectorImpl<Value> &temporaries) {
  Context &context = builder.context();
  Type *type = parameter.getParamByValType(), *pointerType = parameter.getType();
  llvm::Align align = std::max(parameter.getParamAlign().valueOrOne(), context.layout.getPrefTypeAlign(type));
  Value slot = temporaries.emplace_back(builder.slot(type, align, pointerType));
  Type *sizeType = context.layout.getIndexType(pointerType);
  builder.intrinsic(Intrinsic::lifetime_start, pointerType, slot);
  builder.transfer(Intrinsic::memcpy, {slot, align}, {pointer, {}},
                   context.integer(sizeType, int64_t(context.layout.getTypeAllocSize(type))));
  return slot;
}

/// A callee that does not capture an address may still keep it in memory for a while.
void Inliner::noteEscape(Value argument) {
  if (source.slots().empty() || !builder.simplifies())
    return;
  if (Value root = source.analysis<PointerUses>().rootOf(argument); source.is(root, Op::Slot))
    builder.aliases.uncapturedSlots.erase(map(root));
}

Value Inliner::callOneOf(ArrayRef<llvm::Function *> callees, Value site, const Node &call, ArrayRef<Value> operands,
                         const Builder::Unwind *unwind) {
  Node direct = call;
  direct.attachments = builder.context().filter(call.attachments, [](unsigned kind) {
    return kind != llvm::LLVMContext::MD_prof && kind != llvm::LLVMContext::MD_callees;
  });
  Label done = builder.addLabel();
  SmallVector<Value, 1> result;
  for (llvm::Function *callee : callees) {
    SmallVector<Value, 8> own(operands);
    own.back() = builder.context().constant(callee);
    Label is = builder.addLabel(), isNot = builder.addLabel();
    builder.location = call.location;
    builder.branch({.op = Op::If, .location = call.location},
                   callee == callees.back() ? builder.context().boolean(true)
                                            : builder.compare(llvm::CmpInst::ICMP_EQ, operands.back(), own.back()),
                   {is, isNot});
    if (builder.enter(is, result))
      if (Value value = addCall(site, direct, own, unwind); builder.isReachable())
        builder.jump(done, call.hasValue() ? ArrayRef(value) : ArrayRef<Value>());
    if (!builder.enter(isNot, result))
      break;
  }
  builder.enter(done, result);
  return result.empty() ? Value() : result[0];
}

Value Inliner::addCall(Value site, const Node &call, ArrayRef<Value> operands, const Builder::Unwind *unwind) {
  Draft &draft = builder.draft;
  if (operands.back().isNode() && builder.simplifies())
    if (SmallVector<llvm::Function *, 4> callees = policy.chooseAmongCallees(source, site);
        !callees.empty() && permit({source, site}, "replaced {0} by a choice among direct calls"))
      return callOneOf(callees, site, call, operands, unwind);
  auto *function = draft.constant<llvm::Function>(operands.back());
  if (Value result = function && builder.simplifies() ? expandLibraryCall(builder, call, operands) : Value())
    return result;
  bool isOwnCall = function == &source.function() && !outer && builder.simplifies() && policy.recursesInTree(*function);
  if (!function || function->isDeclaration() || (isBeingCopied(function) && !isOwnCall))
    return builder.call(call, operands, unwind);
  float frequency = frequencyOf(site);
  auto [callee, slowLabels] =
      policy.choose({draft, builder.codeSize(), call, operands, frequency, outer != nullptr},
                    /*onlyMandatory=*/!builder.simplifies() ||
                        exceeds({draft, call, operands}, nesting + 1, maxNesting, "nested bodies"));
  if (!callee)
    return builder.call(call, operands, unwind);

  builder.location = call.location;
  SmallVector<Value, 8> arguments(operands.take_front(function->arg_size()));
  SmallVector<Value, 4> temporaries;
  for (auto [parameter, argument, original] : llvm::zip(function->args(), arguments, source.operands(site))) {
    if (parameter.hasByValAttr())
      argument = copyByValue(argument, parameter, temporaries);
    else
      noteEscape(original);
  }
  // Where the callee's returns meet, the next sweep may thread.
  builder.followUps += callee->graph->isStraight() ? 0 : 1;
  return Expansion(*callee->graph, builder, policy, *this, frequency, call, unwind, slowLabels)
      .expand(arguments, temporaries, call.location);
}

} // namespace

Progress sweepAndInline(Workspace &workspace, Symbol &lambda, Builder::Mode mode) {
  Builder builder(*lambda.graph, workspace.analyses, mode);
  return Inliner(*lambda.graph, builder, *workspace.inlining).run(lambda);
}

Progress passes::inlineCalls(Workspace &workspace, Symbol &lambda) {
  return sweepAndInline(workspace, lambda, Builder::Mode::Simplify);
}

} // namespace weir
