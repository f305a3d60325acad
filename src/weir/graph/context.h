// What all graphs of one module share: the constants, and the interned special state of nodes.
// Interning lets a node be compared and copied by a few words.
#pragma once

#include "weir/graph/value.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Attributes.h>
#include <llvm/IR/CallingConv.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Allocator.h>

#include <vector>

namespace llvm {
class DIAssignID;
class DIExpression;
class DINode;
class DILocation;
} // namespace llvm

namespace weir {

using llvm::APInt;
using llvm::ArrayRef;
using llvm::MutableArrayRef;
using llvm::Type;

/// Metadata attachments other than the location, sorted by kind. A node without any has null.
struct Attachments {
  using Entry = std::pair<unsigned, llvm::MDNode *>;
  ArrayRef<Entry> entries;
};

inline ArrayRef<Attachments::Entry> entriesOf(const Attachments *attachments) {
  return attachments ? attachments->entries : ArrayRef<Attachments::Entry>();
}

inline llvm::MDNode *lookUp(const Attachments *attachments, unsigned kind) {
  for (auto [key, node] : entriesOf(attachments))
    if (key == kind)
      return node;
  return nullptr;
}

inline bool isAliasScope(unsigned kind) {
  return kind == llvm::LLVMContext::MD_alias_scope || kind == llvm::LLVMContext::MD_noalias;
}

/// A call's special state. Its operands are the arguments, the bundles' inputs, then the callee.
struct CallShape {
  struct Bundle {
    llvm::StringRef tag;
    unsigned inputs;
  };
  llvm::FunctionType *type;
  llvm::AttributeList attributes;
  llvm::CallingConv::ID convention;
  ArrayRef<Bundle> bundles;
};

/// A switch's cases. Arm 0 is the default; several cases may share an arm.
struct Cases {
  struct Case {
    llvm::ConstantInt *value;
    uint32_t arm;
  };
  ArrayRef<Case> list;
};

/// A debug record, without its location operands. An assignment's last operand is the address.
struct DebugRecord {
  enum class Kind : uint8_t { Declare, Value, Assign, DeclareValue, Label };
  Kind kind;
  bool isList;
  llvm::DINode *subject;
  llvm::DIExpression *expression;
  llvm::DIAssignID *assignment = nullptr;
  llvm::DIExpression *addressExpression = nullptr;
};

/// An operand that is no node: an LLVM constant, inline assembly or metadata.
struct ConstantInfo {
  llvm::Value *value;
  Type *type;
  const APInt *integer; ///< Set for scalar integers.
  Value base;           ///< A pointer is `base` plus `offset` bytes.
  int64_t offset;
};

class Journal;

class Context {
public:
  explicit Context(llvm::Module &module) : module(module), layout(module.getDataLayout()) {}
  Context(const Context &) = delete;
  Context &operator=(const Context &) = delete;
  ~Context();

  llvm::Module &module;
  const llvm::DataLayout &layout;
  Journal *journal = nullptr; ///< Set only while remarks or bisection are asked for.
  llvm::LLVMContext &llvm() const { return module.getContext(); }

  Value constant(llvm::Value *value);
  Value integer(const APInt &value) { return constant(llvm::ConstantInt::get(llvm(), value)); }
  /// An integer, or a vector of them, of the given type. The value is truncated to it.
  Value integer(Type *type, int64_t value);
  Value boolean(bool value) { return constant(llvm::ConstantInt::getBool(llvm(), value)); }
  Value zero(Type *type) { return constant(llvm::Constant::getNullValue(type)); }
  Value poison(Type *type) { return constant(llvm::PoisonValue::get(type)); }
  Value undef(Type *type) { return constant(llvm::UndefValue::get(type)); }
  const ConstantInfo &operator[](Value constant) const { return constants[constant.index()]; }
  uint32_t constantCount() const { return constants.size(); }

  const Attachments *attachments(ArrayRef<Attachments::Entry> entries);
  /// A copy with `kind` set to `node`, or removed if that is null.
  const Attachments *with(const Attachments *base, unsigned kind, llvm::MDNode *node);
  /// A copy with only the entries that `keep` accepts.
  const Attachments *filter(const Attachments *base, llvm::function_ref<bool(unsigned)> keep);
  const CallShape *callShape(const CallShape &shape);
  /// An instruction outside any function, equal to `model` in all but its operands.
  llvm::Instruction *prototype(const llvm::Instruction &model);

  /// Copies to storage that lives as long as the context.
  template <typename T> const T *keep(const T &object) { return new (arena) T(object); }
  template <typename T> ArrayRef<T> keepAll(ArrayRef<T> objects) { return objects.copy(arena); }

private:
  llvm::BumpPtrAllocator arena;
  std::vector<ConstantInfo> constants;
  llvm::DenseMap<llvm::Value *, Value> constantIds;
  llvm::DenseMap<ArrayRef<Attachments::Entry>, const Attachments *> attachmentSets;
  llvm::DenseMap<std::tuple<Type *, void *, unsigned>, const CallShape *> callShapes;
  llvm::DenseMap<uint32_t, SmallVector<llvm::Instruction *, 1>> prototypes;
};

} // namespace weir
