#pragma once

// Parses a VRML97 file into a tree of generic nodes and fields, with its prototypes expanded.

#include <deque>
#include <map>

#include "base/error.hpp"
#include "base/math.hpp"
#include "formats/text/text_cursor.hpp"

namespace oscar::formats {

struct VrmlNode;

/// The value of a field, of whatever type. TRUE and FALSE are stored as the numbers 1 and 0.
struct VrmlValue {
    std::vector<double> numbers;
    std::vector<std::string> strings;  ///< Its strings, without their quotes.
    std::vector<const VrmlNode*> nodes;
    std::string interface_field;  ///< In a prototype: the interface field that `IS` binds this field to.
};

struct VrmlNode {
    std::string type;
    std::string name;        ///< From `DEF`, or empty.
    std::string_view token;  ///< The type's name in the source text, which diagnostics point at.
    std::map<std::string, VrmlValue> fields;

    /// An empty value if the field is absent.
    const VrmlValue& operator[](const std::string& field) const;
    const VrmlNode* node(const std::string& field) const;
    double number(const std::string& field, double fallback) const;
    /// The field's first `Length` numbers, or `fallback` if it has fewer.
    template <int Length>
    glm::vec<Length, double> vector(const std::string& field, glm::vec<Length, double> fallback) const {
        const std::vector<double>& given = (*this)[field].numbers;
        for (int i = 0; i < Length && std::ssize(given) >= Length; ++i) fallback[i] = given[i];
        return fallback;
    }
    template <int Length>
    std::vector<glm::vec<Length, double>> vectors(const std::string& field,
                                                  std::vector<glm::vec<Length, double>> fallback = {}) const {
        const std::vector<double>& given = (*this)[field].numbers;
        if (!given.empty()) fallback.resize(given.size() / Length);
        for (std::size_t i = 0; i < given.size() / Length * Length; ++i)
            fallback[i / Length][static_cast<int>(i % Length)] = given[i];
        return fallback;
    }
};

/// The text and the path must outlive the tree.
class VrmlTree {
public:
    VrmlTree(std::string_view text, const std::string& path);

    Error error(const std::string& message, const VrmlNode& at) const {
        return tokens_.error(message, at.token);
    }
    Diagnostic warning(const std::string& message, const VrmlNode& at) const {
        return Diagnostic(message).at(tokens_.locate(at.token));
    }

    std::vector<const VrmlNode*> roots;
    bool has_routes = false;

private:
    /// Parses one statement. Returns null if it yields no node, as with ROUTE, PROTO and NULL.
    const VrmlNode* statement();
    const VrmlNode* node(std::string name);
    VrmlValue value();
    void add_item(VrmlValue& value);
    void prototype(bool is_external);
    /// Parses a field or event declaration of a prototype or a script. False if `word` does not start one.
    bool declaration(std::string_view word, VrmlNode& owner, bool has_values);
    /// Copies a prototype's body, filling `IS` fields from `instance`. `done` maps nodes to their copies.
    const VrmlNode* expanded(const VrmlNode& pattern, const VrmlNode& instance,
                             std::map<const VrmlNode*, const VrmlNode*>& done);
    VrmlNode& new_node(const VrmlNode& original);

    TextCursor tokens_;
    std::deque<VrmlNode> nodes_;
    std::map<std::string, const VrmlNode*> named_;
    /// The default fields and the first node of each prototype.
    std::map<std::string, std::pair<VrmlNode, const VrmlNode*>> prototypes_;
    int depth_ = 0;
    std::size_t size_ = 0;  ///< A rough count of what prototypes have expanded to, which is limited.
};

}  // namespace oscar::formats
