// Functions that are equal but for a few constants share one new body, which takes those as further parameters.
// Each keeps its own symbol, and so its address, as a call of that body. The inliner then takes these calls in.
#include "weir/analysis/conventions.h"
#include "weir/analysis/cost.h"
#include "weir/analysis/pattern.h"
#include "weir/transform/inline/policy.h"
#include "weir/transform/ipo/new_function.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Support/MD5.h>

namespace weir {
namespace {

using llvm::Attribute;

/// More parameters than this would no longer all be passed in registers.
constexpr size_t maxAddedParameters = 4, maxParameters = 6;
/// How many functions of one pattern are tried together.
constexpr size_t maxFamily = 32;
/// Once their callees are merged, callers may turn out equal. Constants may differ only in the last round.
constexpr unsigned rounds = 3;

struct Member {
  Symbol *lambda;
  Pattern pattern;
};

/// Members that can share a body.
class Family {
public:
  explicit Family(Member &first) : members{&first}, parameterOf(first.pattern.holes.size(), noIndex) {}

  /// Two holes take one parameter as long as every member has the same constant in both.
  bool tryAdding(Member &member) {
    const Pattern &first = members[0]->pattern;
    llvm::SmallDenseMap<std::tuple<uint32_t, Value, Value>, uint32_t, 8> parameters;
    SmallVector<uint32_t, 16> refined;
    for (auto [ours, theirs, parameter] : llvm::zip(first.holes, member.pattern.holes, parameterOf)) {
      Value a = first.constantIn(ours), b = member.pattern.constantIn(theirs);
      refined.push_back(parameter == noIndex && a == b
                            ? noIndex
                            : parameters.try_emplace({parameter, a, b}, parameters.size()).first->second);
      if (parameters.size() > maxAddedParameters ||
          (!parameters.empty() && parameters.size() + member.lambda->function()->arg_size() > maxParameters))
        return false;
    }
    // It becomes a call, and each new parameter is passed by all and kept in a register.
    size_t cost = parameters.empty() ? 1 : 2 + parameters.size() + (parameters.size() - added) * (members.size() + 3);
    if (first.size <= 2 * cost)
      return false;
    members.push_back(&member);
    parameterOf = std::move(refined);
    added = parameters.size();
    return true;
  }

  SmallVector<Value, 4> constantsOf(const Member &member) const {
    SmallVector<Value, 4> constants(added);
    for (auto [hole, parameter] : llvm::zip(member.pattern.holes, parameterOf))
      if (parameter != noIndex)
        constants[parameter] = member.pattern.constantIn(hole);
    return constants;
  }

  SmallVector<Member *, 2> members;
  SmallVector<uint32_t, 16> parameterOf; ///< By hole.
  size_t added = 0;
};

class BodyCopier final : public FunctionCloner {
public:
  BodyCopier(const Family &family, Builder &builder) : FunctionCloner(*family.members[0]->lambda->graph, builder) {
    for (const Member *member : family.members)
      twins.push_back(&member->pattern);
    for (auto [hole, parameter] : llvm::zip(twins[0]->holes, family.parameterOf))
      if (parameter != noIndex)
        replaceOperand(hole.user, hole.position, Draft::parameter(source.function().arg_size() + parameter));
  }

private:
  Node adapt(Value id) override {
    Node node = FunctionCloner::adapt(id);
    if (node.attachments)
      node.attachments = commonAttachments(twins, id);
    return node;
  }

  SmallVector<const Pattern *, 2> twins;
};

bool canBecomeCall(const Symbol &lambda) {
  if (!lambda.isOptimizable())
    return false;
  const llvm::Function &function = *lambda.function();
  return !function.isInterposable() && !function.hasAvailableExternallyLinkage() && !function.isVarArg() &&
         function.size() == 1 && mayDelegate(function) &&
         llvm::none_of(ArrayRef({Attribute::InAlloca, Attribute::Preallocated, Attribute::SwiftError}),
                       [&](Attribute::AttrKind kind) { return function.getAttributes().hasAttrSomewhere(kind); });
}

/// The linker keeps one copy of an inline function, and should keep only one of its shared body too. The name says
/// which functions the body stands for with which constants, so any body of that name will do.
void shareAcrossModules(llvm::Function &body, const Family &family, const Context &context) {
  std::string contract;
  llvm::raw_string_ostream out(contract);
  for (const Member *member : family.members) {
    if (!member->lambda->global->hasLinkOnceODRLinkage() || !member->lambda->global->hasComdat())
      return;
    out << member->lambda->global->getName() << '\n';
    for (Value constant : family.constantsOf(*member)) {
      auto *global = dyn_cast<llvm::GlobalValue>(context[constant].value);
      if (global ? global->hasLocalLinkage() : !isa<llvm::ConstantData>(context[constant].value))
        return;
      context[constant].value->printAsOperand(out);
      out << '\n';
    }
  }
  std::string name = (body.getName() + "." + llvm::MD5::hash(llvm::arrayRefFromStringRef(contract)).digest()).str();
  if (context.module.getNamedValue(name))
    return;
  body.setName(name);
  body.setLinkage(llvm::GlobalValue::LinkOnceODRLinkage);
  body.setVisibility(llvm::GlobalValue::HiddenVisibility);
  body.setComdat(context.module.getOrInsertComdat(name));
}

SmallVector<Value, 8> parametersOf(const llvm::Function &function) {
  return SmallVector<Value, 8>(llvm::map_range(llvm::seq<unsigned>(function.arg_size()), Draft::parameter));
}

void merge(Workspace &workspace, const Family &family) {
  Program &program = workspace.program;
  const Symbol &first = *family.members[0]->lambda;
  const llvm::Function &model = *first.function();
  SmallVector<Type *, 8> types(model.getFunctionType()->params());
  for (Value constant : family.constantsOf(*family.members[0]))
    types.push_back(first.graph->typeOf(constant));
  Symbol &body = addFunctionLike(program, model, ".merged",
                                 llvm::FunctionType::get(model.getReturnType(), types, false), model.getAttributes());
  body.function()->removeFnAttr(Attribute::NoRecurse);
  body.function()->removeFnAttr(Attribute::AlwaysInline);
  if (family.added != 0)
    forgetWhichMemory(*body.function());
  shareAcrossModules(*body.function(), family, program.context);
  Builder builder(*first.graph, *body.function(), workspace.analyses, Builder::Mode::Verbatim);
  BodyCopier(family, builder).copy(parametersOf(model));
  body.setGraph(builder.finish());
  program.updateReferences(body);

  for (const Member *member : family.members) {
    Symbol &lambda = *member->lambda;
    SmallVector<Value, 8> operands = parametersOf(model);
    llvm::append_range(operands, family.constantsOf(*member));
    operands.push_back(program.context.constant(body.global));
    Builder stub(*lambda.graph, workspace.analyses, Builder::Mode::Verbatim);
    Value result = stub.add(callOf(program.context, *body.function(), nowhereIn(*lambda.function())), operands);
    stub.end({.op = Op::Return, .location = stub.location},
             model.getReturnType()->isVoidTy() ? ArrayRef<Value>() : ArrayRef(result));
    lambda.setGraph(stub.finish());
    program.updateReferences(lambda);
    workspace.inlining->finish(lambda);
  }
}

/// The functions that may be merged, in classes of equal pattern.
std::deque<SmallVector<Member, 0>> classify(Workspace &workspace, bool hasHoles) {
  llvm::MapVector<std::tuple<Type *, void *, llvm::Constant *, uint32_t>, SmallVector<Symbol *, 2>> alike;
  for (Symbol &lambda : workspace.program.symbols)
    if (const llvm::Function *function = lambda.function();
        canBecomeCall(lambda) && (lambda.uses > 0 || !function->isDiscardableIfUnused()))
      alike[{function->getFunctionType(), function->getAttributes().getRawPointer(),
             function->hasPersonalityFn() ? function->getPersonalityFn() : nullptr, lambda.graph->codeSize()}]
          .push_back(&lambda);
  std::deque<SmallVector<Member, 0>> classes;
  for (const auto &[key, lambdas] : alike) {
    llvm::DenseMap<ArrayRef<uint64_t>, size_t> classOf;
    for (Symbol *lambda : lambdas.size() > 1 ? ArrayRef(lambdas) : ArrayRef<Symbol *>()) {
      Member member{lambda,
                    {*lambda->graph, Graph::entry,
                     hasHoles ? Pattern::Purpose::OutliningWithHoles : Pattern::Purpose::Outlining}};
      if (!member.pattern.extendTo(lambda->graph->all().last))
        continue;
      // The key stays valid, since moving the words does not move their storage.
      auto [entry, isNew] = classOf.try_emplace(member.pattern.words, classes.size());
      if (isNew || classes[entry->second].size() == maxFamily) {
        entry->second = classes.size();
        classes.emplace_back();
      }
      classes[entry->second].push_back(std::move(member));
    }
  }
  return classes;
}

} // namespace

void passes::mergeFunctions(Workspace &workspace) {
  for (unsigned round = 1; round <= rounds; ++round) {
    llvm::DenseSet<const Symbol *> stubs;
    for (SmallVector<Member, 0> &members : classify(workspace, /*hasHoles=*/round == rounds))
      for (auto [i, first] : llvm::enumerate(members)) {
        if (stubs.contains(first.lambda))
          continue;
        Family family(first);
        for (Member &other : llvm::drop_begin(members, i + 1))
          if (!stubs.contains(other.lambda))
            family.tryAdding(other);
        if (family.members.size() == 1 || !permit(*first.lambda->graph, "merged {0} with the functions like it"))
          continue;
        merge(workspace, family);
        for (const Member *member : family.members)
          stubs.insert(member->lambda);
      }
    // A body may now be passed the address of a variable that was private.
    if (!stubs.empty())
      workspace.analyses.globals.analyze(workspace.program);
    for (Symbol &caller : workspace.program.symbols)
      if (caller.isOptimizable() &&
          llvm::any_of(caller.references, [&](Symbol *used) { return stubs.contains(used); })) {
        passes::inlineCalls(workspace, caller);
        workspace.program.updateReferences(caller);
      }
  }
}

} // namespace weir
