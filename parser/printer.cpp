#include "parser/printer.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace oscar {
namespace {

class Printer {
public:
    std::string statements(const Node& parent, std::size_t first = 0) {
        std::string lines;
        for (std::size_t i = first; i < parent.children.size(); ++i) {
            lines += indent_ + statement(parent[i]) + "\n";
        }
        return lines;
    }

private:
    std::string all(const Node& parent, std::size_t first, std::string_view separator) {
        std::vector<std::string> parts;
        for (std::size_t i = first; i < parent.children.size(); ++i) parts.push_back(part(parent[i]));
        return joined(parts, separator);
    }

    std::string braces(const Node& parent, std::size_t first = 0) {
        if (parent.children.size() == first) return "{}";
        const std::string outer = indent_;
        indent_ += "    ";
        const std::string lines = statements(parent, first);
        indent_ = outer;
        return "{\n" + lines + indent_ + "}";
    }

    std::string statement(const Node& node) {
        if (node.kind == Syntax::send) return all(node, 0, " ") + ";";
        return node.kind == Syntax::call ? part(node) + ";" : part(node);
    }

    std::string part(const Node& node) {
        const auto child = [&](std::size_t i) { return part(node[i]); };
        const std::size_t count = node.children.size();
        switch (node.kind) {
            using enum Syntax;
            case number:
            case constant:
            case name: return node.text;
            case text: return quote(node.text);
            case group: return "(" + child(0) + ")";
            case list: return "(" + all(node, 0, ", ") + (count == 1 ? ",)" : ")");
            case unary:  // two minus signs together would start a comment
                return node.text + (node.text == "not" || node[0].kind == unary ? " " : "") + child(0);
            case binary: return fmt::format("{} {} {}", child(0), node.text, child(1));
            case conditional: return fmt::format("if {} then {} else {}", child(0), child(1), child(2));
            case member: return child(0) + (node[0].kind == number ? " ." : ".") + child(1);
            case index: return child(0) + "[" + child(1) + "]";
            case call: return child(0) + "(" + all(node, 1, ", ") + ")";
            case send: return "[" + all(node, 0, " ") + "]";
            case block:
                return node[0].children.empty() && node[1].kind == body ? child(1)
                                                                        : "|" + child(0) + "| " + child(1);
            case message: return all(node[0], 0, ".") + node.text + (count > 1 ? " " + child(1) : "");
            case names: return all(node, 0, ", ");
            case body: return braces(node);
            case make: return fmt::format("{} := {} {{ {} }};", child(0), child(1), all(node, 2, " "));
            case let: return fmt::format("let {} = {};", child(0), child(1));
            case if_statement:
                return "if " + child(0) + " " + child(1) + (count > 2 ? " else " + child(2) : "");
            case while_loop: return "while " + all(node, 0, " ");
            case for_loop: return fmt::format("for {} in {} {}", child(0), child(1), child(2));
            case jump: return node.text + ";";
            case return_statement: return count > 0 ? "return " + child(0) + ";" : "return;";
            case try_statement: return fmt::format("try {} catch {} {}", child(0), child(1), child(2));
            case throw_statement: return "throw " + child(0) + ";";
            case function: return fmt::format("function {}({}) {}", child(0), child(1), child(2));
            case class_definition:
                return fmt::format("class {} : {} {}", child(0), child(1), braces(node, 2));
            case directive: return node[0].text.empty() ? node.text : node.text + " " + node[0].text;
            case slot: return fmt::format("slot {} = {};", child(0), child(1));
            case init: return "init " + child(0);
            case method:
                return "method " + child(0) + node.text + (node[1].children.empty() ? "" : " ") +
                       all(node, 1, " ");
        }
        return "";
    }

    std::string indent_;
};

}  // namespace

std::string print_script(const Node& script) {
    return Printer().statements(script);
}

std::string quote(std::string_view text) {
    std::string literal = "\"";
    for (const char byte : text) {
        if (byte == '\n') {
            literal += "\\n";
        } else if (byte == '\t') {
            literal += "\\t";
        } else {
            if (byte == '"' || byte == '\\') literal += '\\';
            literal += byte;
        }
    }
    return literal + '"';
}

}  // namespace oscar
