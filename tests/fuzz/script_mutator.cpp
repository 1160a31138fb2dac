#include <array>
#include <random>
#include <sstream>

#include "base/notices.hpp"
#include "director/class.hpp"
#include "engine/run.hpp"
#include "parser/parser.hpp"

// Changing bytes nearly always gives a syntax error. So most mutations here swap whole nodes of the tree, and
// the script gets as far as the interpreter.

/// libFuzzer's byte mutator. Weak, because the test program does not link libFuzzer.
extern "C" [[gnu::weak]] std::size_t LLVMFuzzerMutate(std::uint8_t* bytes, std::size_t size,
                                                      std::size_t max_size);

namespace oscar {
namespace {

enum Role : std::uint8_t { expression, message, statement, roles };

struct Words {
    std::vector<std::string> selectors;
    std::vector<std::string> classes;
    std::vector<std::string> functions;
};

Words known_words() {
    std::ostringstream printed;
    Output output(printed);
    Notices notices;
    const engine::Run run(output, notices);
    Director& director = run.director();
    const Director::Active active(director);
    Words words;
    for (const Class* type : director.classes()) {
        words.classes.push_back(type->name());
        for (const SlotInfo& slot : type->own_slots()) {
            for (const char* sign : {"=", "=", "~", "?", "+"}) words.selectors.push_back(slot.name + sign);
        }
        for (const MethodInfo& method : type->own_methods())
            words.selectors.insert(words.selectors.end(), 4, method.selector);
    }
    for (const auto& global : director.globals.all()) {
        if (global->function != nullptr) words.functions.push_back(global->name);
    }
    return words;
}

class Mutator {
public:
    Mutator(std::string script, unsigned seed) : text_(std::move(script)), random_(seed) {
        gather(parser::parse_script(std::make_shared<Source>(Source{"fuzz.osc", text_})));
    }

    std::string mutated() {
        const auto role = static_cast<Role>(random_() % roles);
        if (spans_[role].empty()) return text_ + "\n" + fresh(statement);
        const Span span = any(spans_[role]);
        // A message or a statement may also go in front of another, in a `try` so that the rest still runs.
        const bool inserts = role != expression && random_() % 3 != 0;
        const std::string part = random_() % 2 == 0 ? copied(role) : fresh(role);
        return text_.replace(
            span.begin, inserts ? 0 : span.end - span.begin,
            role == statement && inserts ? "try { " + part + "\n} catch problem {}\n" : part + " ");
    }

private:
    void gather(const parser::Node& node) {
        for (const parser::Node& child : node.children) {
            if (node.kind == parser::Syntax::body)
                spans_[statement].push_back(child.span);
            else if (child.kind == parser::Syntax::message)
                spans_[message].push_back(child.span);
            else if (child.kind <= parser::Syntax::block && node.kind != parser::Syntax::names)
                spans_[expression].push_back(child.span);
            if (child.kind == parser::Syntax::name && node.kind != parser::Syntax::names)
                names_.push_back(child.text);
            gather(child);
        }
    }

    template <class T>
    const T& any(const std::vector<T>& items) {
        return items[random_() % items.size()];
    }

    std::string copied(Role role) {
        if (spans_[role].empty()) return "1";
        const Span span = any(spans_[role]);
        return text_.substr(span.begin, span.end - span.begin);
    }

    std::string fresh(Role role) {
        static const Words words = known_words();
        static const std::vector<std::string> edge_values{
            "0",   "-1", "0.5", "3",         "1e308", "1e-320", "(0 / 0)",    "2147483647",
            "nil", "()", "''",  "(0, 0, 0)", "true",  "later",  "'position'", "'tick!'"};
        if (role == statement) return any(names_) + " " + fresh(message) + ";";
        if (role == message) {
            const std::string& selector = any(words.selectors);
            return selector +
                   (selector.ends_with('?') || selector.ends_with('!') ? "" : " " + fresh(expression));
        }
        switch (random_() % 9) {
            case 0: return "[" + any(words.classes) + " new! " + fresh(message) + "]";
            case 1:
                return any(words.functions) + "(" + fresh(expression) +
                       (random_() % 2 == 0 ? ")" : ", " + copied(role) + ")");
            case 2: return "(" + fresh(expression) + ", " + fresh(expression) + ")";
            case 3: return "{ " + fresh(statement) + " }";
            case 4: return copied(expression);
            case 5:
            case 6: return any(names_);
            default: return any(edge_values);
        }
    }

    std::string text_;
    std::minstd_rand random_;
    std::array<std::vector<Span>, roles> spans_;
    std::vector<std::string> names_{"self"};
};

}  // namespace
}  // namespace oscar

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* bytes, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
    try {
        const std::string script =
            seed % 8 != 0 ? oscar::Mutator({bytes, bytes + size}, seed / 8).mutated() : "";
        if (!script.empty() && script.size() <= max_size)
            return script.copy(reinterpret_cast<char*>(bytes), max_size);
    } catch (const oscar::Error&) {  // NOLINT(bugprone-empty-catch): what is no script gets its bytes changed
    }
    return LLVMFuzzerMutate(bytes, size, max_size);
}
