#pragma once

#include <deque>
#include <map>

#include "base/error.hpp"
#include "base/math.hpp"
#include "formats/text/text_cursor.hpp"

namespace oscar {

struct VrmlNode;

/// The value of a field, of whatever type. TRUE is 1.
struct VrmlValue {
    std::vector<double> numbers;
    std::vector<std::string> words;
    std::vector<const VrmlNode*> nodes;
    std::string is;  ///< In a prototype: the field of its user that it stands for.
};

struct VrmlNode {
    std::string type;
    std::string name;
    std::string_view place;
    std::map<std::string, VrmlValue> fields;

    /// Empty if it was not given.
    const VrmlValue& operator[](const std::string& field) const;
    const VrmlNode* node(const std::string& field) const;
    double number(const std::string& field, double usual) const;
    /// As many numbers as `usual` has.
    template <int Length>
    glm::vec<Length, double> vector(const std::string& field, glm::vec<Length, double> usual) const {
        const std::vector<double>& given = (*this)[field].numbers;
        for (int i = 0; i < Length && std::ssize(given) >= Length; ++i) usual[i] = given[i];
        return usual;
    }
    template <int Length>
    std::vector<glm::vec<Length, double>> vectors(const std::string& field,
                                                  std::vector<glm::vec<Length, double>> usual = {}) const {
        const std::vector<double>& given = (*this)[field].numbers;
        if (!given.empty()) usual.resize(given.size() / Length);
        for (std::size_t i = 0; i < given.size() / Length * Length; ++i)
            usual[i / Length][static_cast<int>(i % Length)] = given[i];
        return usual;
    }
};

/// The nodes of a VRML97 file, with its prototypes expanded. The text and the path outlive it.
class VrmlTree {
public:
    VrmlTree(std::string_view text, const std::string& path);

    Error error(const std::string& message, const VrmlNode& at) const {
        return words_.error(message, at.place);
    }
    Diagnostic warning(const std::string& message, const VrmlNode& at) const {
        return Diagnostic(message).at(words_.locate(at.place));
    }

    std::vector<const VrmlNode*> roots;
    bool has_routes = false;

private:
    /// Null for a statement that is no node.
    const VrmlNode* statement();
    const VrmlNode* node(std::string name);
    VrmlValue value();
    void add_item(VrmlValue& value);
    void prototype(bool is_external);
    /// False if the word starts none, as in a prototype's head or a script.
    bool declaration(std::string_view word, VrmlNode& owner, bool has_values);
    const VrmlNode* expanded(const VrmlNode& pattern, const VrmlNode& user,
                             std::map<const VrmlNode*, const VrmlNode*>& done);
    VrmlNode& new_node(const VrmlNode& model);

    TextCursor words_;
    std::deque<VrmlNode> nodes_;
    std::map<std::string, const VrmlNode*> named_;
    /// Each one's defaults, and its first node.
    std::map<std::string, std::pair<VrmlNode, const VrmlNode*>> prototypes_;
    int depth_ = 0;
    std::size_t size_ = 0;
};

}  // namespace oscar
