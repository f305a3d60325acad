#include "weir/transform/inline/scopes.h"

#include <llvm/IR/MDBuilder.h>

namespace weir {

using llvm::LLVMContext;
using llvm::MDNode;

/// Lists grow with each level of inlining; longer ones are dropped.
static constexpr unsigned maxScopes = 8;

Scopes::Scopes(const Graph &callee) : callee(callee) {
  llvm::MDBuilder metadata(callee.context().llvm());
  MDNode *domain = nullptr;
  for (Value parameter : callee.outputs(Graph::entry)) {
    const llvm::Argument &argument = *callee.function().getArg(callee[parameter].detail);
    if (!argument.hasNoAliasAttr() || argument.hasStructRetAttr() || parameters.size() == maxScopes)
      continue;
    domain = domain ? domain : metadata.createAnonymousAliasScopeDomain();
    parameters.emplace_back(parameter, metadata.createAnonymousAliasScope(domain));
  }
  if (domain)
    uses = &callee.analysis<PointerUses>();
}

SmallVector<MDNode *, 2> Scopes::parameterLists() const {
  return SmallVector<MDNode *, 2>(llvm::map_range(
      parameters, [&](const auto &entry) -> MDNode * { return MDNode::get(callee.context().llvm(), entry.second); }));
}

MDNode *Scopes::renew(MDNode *list) {
  llvm::MDBuilder metadata(callee.context().llvm());
  SmallVector<llvm::Metadata *, 4> scopes;
  for (const llvm::MDOperand &scope : list->operands()) {
    const llvm::Metadata *domain = cast<MDNode>(scope)->getOperand(1);
    if (!renewed.contains(domain))
      renewed[domain] = metadata.createAnonymousAliasScopeDomain();
    if (!renewed.contains(scope)) {
      MDNode *fresh = metadata.createAnonymousAliasScope(renewed[domain]);
      renewed[scope] = fresh;
    }
    scopes.push_back(renewed[scope]);
  }
  return MDNode::get(callee.context().llvm(), scopes);
}

void Scopes::annotate(Value id, Node &copy) {
  if (copy.op != Op::Load && copy.op != Op::Store)
    return;
  Context &context = callee.context();
  Value pointer = callee.operands(id).back(), base = callee.addressOf(pointer).base;
  SmallVector<llvm::Metadata *, 4> within, outside;
  for (auto [parameter, scope] : parameters) {
    Value root = uses->rootOf(pointer);
    if (root == parameter)
      within.push_back(scope);
    else if (root || base.isConstant() || (callee.is(base, Op::Load) && !(*uses)[parameter].isCaptured()))
      outside.push_back(scope);
  }
  for (auto [kind, added] : {std::pair(LLVMContext::MD_alias_scope, &within), {LLVMContext::MD_noalias, &outside}}) {
    MDNode *own = callee[id].metadata(kind);
    MDNode *list = MDNode::concatenate(own && own->getNumOperands() <= maxScopes ? renew(own) : nullptr,
                                       added->empty() ? nullptr : MDNode::get(context.llvm(), *added));
    if (list)
      copy.attachments = context.with(copy.attachments, kind, list);
  }
}

} // namespace weir
