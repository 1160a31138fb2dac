#include "formats/models/vrml_tree.hpp"

#include <fmt/core.h>

#include "base/scoped_value.hpp"
#include "base/text.hpp"

namespace oscar::formats {
namespace {

constexpr int max_depth = 200;

}  // namespace

const VrmlValue& VrmlNode::operator[](const std::string& field) const {
    static const VrmlValue none;
    const auto found = fields.find(field);
    return found != fields.end() ? found->second : none;
}

const VrmlNode* VrmlNode::node(const std::string& field) const {
    return (*this)[field].nodes.empty() ? nullptr : (*this)[field].nodes[0];
}

double VrmlNode::number(const std::string& field, double fallback) const {
    return (*this)[field].numbers.empty() ? fallback : (*this)[field].numbers[0];
}

VrmlTree::VrmlTree(std::string_view text, const std::string& path)
    : tokens_(text, path, {.comments = "#", .punctuation = "{}[]", .blanks = ",", .has_strings = true}) {
    while (!tokens_.is_at_end()) {
        if (const VrmlNode* root = statement()) roots.push_back(root);
    }
}

VrmlNode& VrmlTree::new_node(const VrmlNode& original) {
    constexpr std::size_t max_size = 100'000'000;
    constexpr std::size_t node_cost = 100;
    size_ += node_cost;
    for (const auto& [name, field] : original.fields) size_ += field.numbers.size();
    if (size_ > max_size) throw error("its prototypes expand without bounds", original);
    return nodes_.emplace_back(original);
}

const VrmlNode* VrmlTree::statement() {
    const ScopedValue depth_guard(depth_, depth_ + 1);
    if (depth_ > max_depth) throw tokens_.error("nodes are nested more than 200 deep");
    const std::string_view word = tokens_.peek();
    if (word == "ROUTE") {
        has_routes = true;
        tokens_.take();
        tokens_.take();
        while (tokens_.take() != "TO") {
        }
        tokens_.take();
    } else if (word == "PROTO" || word == "EXTERNPROTO") {
        prototype(tokens_.take() == "EXTERNPROTO");
    } else if (word == "USE") {
        tokens_.take();
        const std::string_view name = tokens_.take();
        const auto found = named_.find(std::string(name));
        if (found == named_.end())
            throw tokens_.error(fmt::format("nothing before this is called `{:.60}`", name), name);
        return found->second;
    } else if (word == "NULL") {
        tokens_.take();
    } else {
        return node(word == "DEF" && tokens_.take_if("DEF") ? std::string(tokens_.take()) : "");
    }
    return nullptr;
}

const VrmlNode* VrmlTree::node(std::string name) {
    const std::string_view type = tokens_.take();
    VrmlNode parsed{.type = std::string(type), .name = std::move(name), .token = type};
    // A script inside the node may USE its name. That gives null, which keeps the tree free of cycles.
    named_[parsed.name] = nullptr;
    tokens_.expect("{");
    while (!tokens_.take_if("}")) {
        if (tokens_.peek() == "ROUTE" || tokens_.peek().ends_with("PROTO")) {
            statement();
            continue;
        }
        if (tokens_.is_at_number() || tokens_.peek().find_first_of("{[]\"") == 0)
            throw tokens_.error("the name of a field belongs here");
        const std::string_view field = tokens_.take();
        if (!declaration(field, parsed, true)) parsed.fields[std::string(field)] = value();
    }
    const std::string key = parsed.name;
    const auto pattern = prototypes_.find(parsed.type);
    if (pattern == prototypes_.end() || pattern->second.second == nullptr)
        return named_[key] = &nodes_.emplace_back(std::move(parsed));
    parsed.fields.insert(pattern->second.first.fields.begin(), pattern->second.first.fields.end());
    std::map<const VrmlNode*, const VrmlNode*> done;
    VrmlNode& instance = new_node(*expanded(*pattern->second.second, parsed, done));
    instance.name = key;
    return named_[key] = &instance;
}

bool VrmlTree::declaration(std::string_view word, VrmlNode& owner, bool has_values) {
    const bool is_event = word == "eventIn" || word == "eventOut";
    if (!is_event && word != "field" && word != "exposedField") return false;
    tokens_.take();  // its type
    VrmlValue& field = owner.fields[std::string(tokens_.take())];
    if (tokens_.peek() == "IS" || (has_values && !is_event)) field = value();
    return true;
}

VrmlValue VrmlTree::value() {
    VrmlValue found;
    if (tokens_.peek() == "IS") {
        tokens_.take();
        found.interface_field = tokens_.take();
    } else if (tokens_.take_if("[")) {
        while (!tokens_.take_if("]")) add_item(found);
    } else {
        add_item(found);
        while (tokens_.is_at_number()) add_item(found);
    }
    return found;
}

void VrmlTree::add_item(VrmlValue& value) {
    const std::string_view word = tokens_.peek();
    if (word.starts_with("0x") || word.starts_with("0X")) {
        value.numbers.push_back(
            static_cast<double>(std::strtoull(std::string(tokens_.take()).c_str(), nullptr, 16)));
    } else if (tokens_.is_at_number()) {
        value.numbers.push_back(tokens_.take_number());
    } else if (word.starts_with('"')) {
        value.strings.push_back(unquoted(tokens_.take()));
    } else if (tokens_.take_if("TRUE") || tokens_.take_if("FALSE")) {
        value.numbers.push_back(word.size() == 4 ? 1 : 0);
    } else if (const VrmlNode* child = statement()) {
        value.nodes.push_back(child);
    }
}

void VrmlTree::prototype(bool is_external) {
    const std::string name(tokens_.take());
    VrmlNode defaults;
    tokens_.expect("[");
    while (!tokens_.take_if("]")) {
        const std::string_view word = tokens_.take();
        if (!declaration(word, defaults, !is_external))
            throw tokens_.error("`field`, `exposedField`, `eventIn` or `eventOut` belongs here", word);
    }
    const VrmlNode* first = nullptr;
    if (is_external) {
        value();
    } else {
        const ScopedValue name_scope(named_, {});
        tokens_.expect("{");
        while (!tokens_.take_if("}")) {
            const VrmlNode* next = statement();
            first = first != nullptr ? first : next;
        }
    }
    prototypes_[name] = {std::move(defaults), first};
}

const VrmlNode* VrmlTree::expanded(const VrmlNode& pattern, const VrmlNode& instance,
                                   std::map<const VrmlNode*, const VrmlNode*>& done) {
    const ScopedValue depth_guard(depth_, depth_ + 1);
    if (depth_ > 2 * max_depth) throw error("nodes are nested more than 200 deep", instance);
    if (const auto known = done.find(&pattern); known != done.end()) return known->second;
    VrmlNode& copy = new_node(pattern);
    for (auto& [name, field] : copy.fields) {
        if (!field.interface_field.empty()) {
            field = instance[field.interface_field];
            size_ += field.numbers.size() + field.nodes.size();
            continue;
        }
        for (const VrmlNode*& child : field.nodes) child = expanded(*child, instance, done);
    }
    return done[&pattern] = &copy;
}

}  // namespace oscar::formats
