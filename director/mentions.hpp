#pragma once

#include <memory>
#include <set>
#include <string>

#include "base/source.hpp"

namespace oscar {

struct Node;
class Object;

/// What a script's text refers to, in all its branches, whether they run or not.
class Mentions {
public:
    /// The first source is the script itself. What the others make may be a library's, there to choose from.
    void read(const std::shared_ptr<const Source>& source, const Node& tree);

    bool has_selector(const std::string& name) const { return selectors_.contains(name); }
    /// Whether nothing can come by it: a statement of the script makes it, and others at most set its slots.
    bool is_loose(const Object& object) const;

private:
    void read_node(const Node& node, bool is_script);
    void read_statement(const Node& node, bool is_script);

    std::shared_ptr<const Source> script_;
    std::set<std::string> names_;
    std::set<std::string> selectors_;
    std::set<std::uint32_t> dropped_;  ///< Where the script makes an object, and does not take the result.
};

}  // namespace oscar
