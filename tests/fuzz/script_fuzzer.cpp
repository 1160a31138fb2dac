#include "tests/fuzz/script_fuzzer.hpp"

#include <cstdlib>
#include <iostream>
#include <sstream>

#include "base/notices.hpp"
#include "base/text.hpp"
#include "director/check/script_checker.hpp"
#include "engine/run.hpp"
#include "parser/formatter.hpp"
#include "parser/parser.hpp"

namespace oscar {
namespace {

std::shared_ptr<const Source> source_of(std::string text) {
    return std::make_shared<Source>(Source{"fuzz.osc", std::move(text)});
}

void check_formatting(const std::shared_ptr<const Source>& script, const parser::Node& tree) {
    const auto formatted = source_of(parser::format_script(script));
    try {
        if (parser::parse_script(formatted) == tree && parser::format_script(formatted) == formatted->text)
            return;
    } catch (const Error& error) {
        std::cerr << error.report();
    }
    std::cerr << "formatting changes the meaning, or does not settle:\n" << formatted->text;
    std::abort();
}

void run(const std::shared_ptr<const Source>& script) {
    constexpr std::int64_t max_steps = 5000;
    std::ostringstream printed;
    Output output(printed);
    Notices notices;
    engine::Run checked(
        output, notices,
        {.script = {.safe = true, .max_steps = max_steps}, .film = {.shots = ShotPolicy::check}});
    checked.external_inputs().is_disabled = true;
    Director& director = checked.director();
    const Director::Active active(director);
    // Some scripts also look for values that lack a root, which is slow.
    if (script->text.size() % 8 == 0) director.heap.stress();
    try {
        checked.execute(engine::Statement::script(script));
    } catch (const Error& error) {
        printed << error.report();
    }
    director.renew_steps();
    check_statically(director, script, nullptr);
}

}  // namespace
}  // namespace oscar

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    using namespace oscar;
    const auto script = source_of(decode_text({bytes, bytes + size}));
    try {
        check_formatting(script, parser::parse_script(script));
        run(script);
    } catch (const Error& error) {
        if (error.report().empty()) std::abort();
    }
    return 0;
}
