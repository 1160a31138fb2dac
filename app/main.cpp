#include <iostream>

#include "app/command_line/commands.hpp"
#include "base/die_by_signal.hpp"
#include "base/interrupt.hpp"
#include "base/linux/heap.hpp"
#include "base/vector_targets.hpp"

int main(int count, char** arguments) {
    using oscar::Error;
    oscar::tune_heap_for_frames();
    oscar::app::Console console = oscar::app::Console::for_standard_error();
    oscar::stop_cleanly_on_signals();
    try {
        oscar::vector_target();  // so that no script is blamed for a wrong OSCAR_VECTORS
        const bool has_succeeded =
            run_command_line(oscar::app::CommandLine::parse(count, arguments), console);
        if (!std::cout.flush()) throw oscar::system_error("cannot write to standard output");
        return has_succeeded ? 0 : 1;
    } catch (const Error& error) {
        console.print(error.report());
        // Dying of the signal itself lets a shell loop stop too.
        if (error.kind == Error::Kind::interrupted) oscar::die_by_signal(oscar::interrupting_signal);
        return error.kind == Error::Kind::usage ? 2 : 1;
    } catch (const std::bad_alloc&) {
        console.print(Error("out of memory").report());
    } catch (const std::exception& failure) {
        console.print(Error(std::string("internal error: ") + failure.what()).report());
    }
    return 1;
}
