#include "weir/analysis/tags.h"

#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TypeBasedAliasAnalysis.h>

namespace weir {

using llvm::LLVMContext;

struct TagRules::Oracle {
  explicit Oracle(bool sanitizesTypes) : types(sanitizesTypes) {}
  llvm::TargetLibraryInfoImpl noLibrary{llvm::Triple()};
  llvm::TargetLibraryInfo library{noLibrary};
  llvm::AAResults results{library};
  llvm::SimpleAAQueryInfo query{results};
  llvm::TypeBasedAAResult types;
  llvm::ScopedNoAliasAAResult scopes;

  llvm::DenseMap<std::pair<const Attachments *, const Attachments *>, Verdict> answers;
};

TagRules::TagRules(const llvm::Module &module)
    : oracle(std::make_unique<Oracle>(llvm::any_of(module, [](const llvm::Function &function) {
        return function.hasFnAttribute(llvm::Attribute::SanitizeType);
      }))) {}
TagRules::~TagRules() = default;

static llvm::MemoryLocation locationWith(const Attachments *tags) {
  llvm::MemoryLocation location;
  location.AATags.TBAA = lookUp(tags, LLVMContext::MD_tbaa);
  location.AATags.Scope = lookUp(tags, LLVMContext::MD_alias_scope);
  location.AATags.NoAlias = lookUp(tags, LLVMContext::MD_noalias);
  return location;
}

TagRules::Verdict TagRules::compare(const Attachments *a, const Attachments *b) {
  if (!a || !b || a == b)
    return {};
  auto [entry, isNew] = oracle->answers.try_emplace(std::minmax(a, b));
  if (isNew) {
    llvm::MemoryLocation first = locationWith(a), second = locationWith(b);
    entry->second = {oracle->types.alias(first, second, oracle->query, nullptr) == llvm::AliasResult::NoAlias,
                     oracle->scopes.alias(first, second, oracle->query, nullptr) == llvm::AliasResult::NoAlias};
  }
  return entry->second;
}

} // namespace weir
