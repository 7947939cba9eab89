// PostgreSQL's raw parse tree, and typed access to it.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

extern "C" {
#include <postgres.h>
// The order matters: every PostgreSQL header needs postgres.h before it.
#include <nodes/parsenodes.h>
}

namespace hotshard::sql {

/// Owns the nodes of one statement.
class ParseTree {
 public:
  /// Fails with 42601 unless the text is exactly one statement.
  explicit ParseTree(const std::string& text);
  ParseTree(const ParseTree&) = delete;
  ParseTree& operator=(const ParseTree&) = delete;
  ~ParseTree();

  [[nodiscard]] const Node* root() const { return root_; }

 private:
  MemoryContext memory_;
  const Node* root_ = nullptr;
};

inline const Node* node_of(const void* node) { return static_cast<const Node*>(node); }

inline NodeTag tag_of(const void* node) {
  return node == nullptr ? T_Invalid : node_of(node)->type;
}

/// The caller has checked the tag.
template <class T>
const T& as(const void* node) {
  return *static_cast<const T*>(node);
}

inline size_t length(const List* list) { return list == nullptr ? 0 : list->length; }

/// A List's elements, which are all of one type.
template <class T = Node>
class Items {
 public:
  struct Iterator {
    const ListCell* cell;

    const T* operator*() const { return static_cast<const T*>(cell->ptr_value); }
    void operator++() { ++cell; }
    bool operator==(const Iterator&) const = default;
  };

  explicit Items(const void* list) : list_(static_cast<const List*>(list)) {}

  [[nodiscard]] size_t size() const { return length(list_); }
  [[nodiscard]] bool empty() const { return list_ == nullptr; }
  [[nodiscard]] Iterator begin() const { return {empty() ? nullptr : list_->elements}; }
  [[nodiscard]] Iterator end() const { return {empty() ? nullptr : list_->elements + size()}; }
  const T* operator[](size_t index) const { return *Iterator{list_->elements + index}; }
  [[nodiscard]] const T* back() const { return (*this)[size() - 1]; }

 private:
  const List* list_;
};

inline std::string_view view_of(const char* text) { return text == nullptr ? "" : text; }
/// Of a list of String nodes.
std::vector<std::string> names_of(const List* list);
std::string_view last_name(const List* list);
std::string join(std::span<const std::string> parts, std::string_view separator);

/// The text of a literal, a name, or a list of those, as options and settings take them.
std::string literal_text(const Node* node);
/// An option such as `ANALYZE` or `VERBOSE off`.
bool boolean_option(const DefElem& option);
/// The byte offset at which an expression starts, or -1.
int32_t position_of(const Node* node);
/// The name that PostgreSQL gives a select item without an alias.
std::string column_name_of(const Node* node);
/// Whether two expressions are written alike.
bool same_syntax(const Node* a, const Node* b);

}  // namespace hotshard::sql
