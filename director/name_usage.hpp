#pragma once

// Records the names and selectors that a script's text refers to, in all branches, whether they run or not.

#include <memory>
#include <set>
#include <string>

#include "base/source.hpp"

namespace oscar::parser {
struct Node;
}

namespace oscar::inline director {

class Object;

class NameUsage {
public:
    /// The first source is the main script. Later ones may be libraries, whose objects may well go unused.
    void read(const std::shared_ptr<const Source>& source, const parser::Node& tree);

    bool has_selector(const std::string& name) const { return selectors_.contains(name); }
    /// Whether a block, a function or a method sets a slot of this name, as may happen while a scene runs.
    bool is_set_later(const std::string& name) const { return set_later_.contains(name); }
    /// Whether nothing can reach the object: the main script makes it, and at most sets its slots.
    bool is_unreferenced(const Object& object) const;

private:
    void read_node(const parser::Node& node, bool is_main_script);
    void read_statement(const parser::Node& node, bool is_main_script);

    std::shared_ptr<const Source> script_;
    std::set<std::string> names_;
    std::set<std::string> selectors_;
    std::set<std::string> set_later_;
    bool is_in_block_ = false;
    /// Offsets at which the script makes an object and discards the result.
    std::set<std::uint32_t> discarded_results_;
};

}  // namespace oscar::inline director
