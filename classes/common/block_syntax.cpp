#include "classes/common/block_syntax.hpp"

#include "parser/parser.hpp"

namespace oscar::classes {

parser::Node parse_block(const std::string& text) {
    const auto source = std::make_shared<Source>(Source{"<surface>", text});
    return text.starts_with("function") ? parser::parse_script(source)[0] : parser::parse_expression(source);
}

const parser::Node& syntax_of(Code& code) {
    if (!code.syntax)
        code.syntax = std::make_shared<const parser::Node>(
            parse_block(code.source->text.substr(code.text.begin, code.text.end - code.text.begin)));
    return *code.syntax;
}

}  // namespace oscar::classes
