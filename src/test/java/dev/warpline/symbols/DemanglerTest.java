package dev.warpline.symbols;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DemanglerTest {
    @Test
    void agreesWithCxxfiltOnWhatTheCompilerWrites(@TempDir Path folder) throws IOException {
        Toolchain tools = new Toolchain(folder);
        tools.source("manglings.cpp");
        List<String> symbols = tools.run("g++ -std=c++17 -w -c manglings.cpp; nm -j manglings.o | tee symbols");
        List<String> expected = tools.run("c++filt < symbols");

        assertThat(symbols).hasSizeGreaterThan(300);
        for (int i = 0; i < symbols.size(); i++) {
            // c++filt prints a comma for an empty pack in the middle of a list.
            String wanted = expected.get(i).replace(", , ", ", ").replace("<, ", "<");
            assertThat(Demangler.demangle(symbols.get(i))).as(symbols.get(i)).isEqualTo(wanted);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            _Z1fIDF16bEvPT_DF16_Dh | void f<std::bfloat16_t>(std::bfloat16_t*, _Float16, half)
            _ZN2at6native44_GLOBAL__N__50c743a2_11_Indexing_cu_89862edb4fillEPf | at::native::(anonymous namespace)::fill(float*)
            _Z1kIZZ2opvENKUlvE_clEvEUlfE0_EviT_ | void k<op()::{lambda()#1}::operator()() const::{lambda(float)#2}>(int, op()::{lambda()#1}::operator()() const::{lambda(float)#2})
            _Z1kI18__nv_hdl_wrapper_tILb0ELb1ELb0E11__nv_dl_tagIPFvvEXadL_ZN2at4signEvEELj1EEFbbEJEEEvv | void k<__nv_hdl_wrapper_t<false, true, false, __nv_dl_tag<void (*)(), &at::sign, 1u>, bool (bool)> >()
            _Z1fIiENSt9enable_ifIXsr5traitIT_EE5valueEvE4typeEv | std::enable_if<trait<int>::value, void>::type f<int>()
            _Z1fIiENSt9enable_ifIXsr5traitIT_E5valueEvE4typeEv | std::enable_if<trait<int>::value, void>::type f<int>()
            _Z1fIiTnNSt9enable_ifILb1EiE4typeELi0EEvT_ | void f<int, 0>(int)
            _Z1fIJidEEDTfrplfp_EDpT_ | decltype (({parm#1}+...)) f<int, double>(int, double)
            _Z1fIiQ5smallIT_EEvS0_ | void f<int>(int)
            _Z1fIFivEEvRKT_ | void f<int ()>(int (&)())
            _Z1fv.isra.0.cold | f() [clone .isra.0] [clone .cold]
            """)
    void demangles(String symbol, String name) {
        assertThat(Demangler.demangle(symbol)).isEqualTo(name);
    }

    @Test
    void aReusedTemplateParameterMeansTheArgumentOfTheTemplateItIsReadIn() {
        assertThat(Demangler.demangle("_Z5outerIZ5innerIiEvOT_E1LEvRS1_"))
                .isEqualTo("void outer<inner<int>(int&&)::L>(inner<int>(int&&)::L&)");
    }

    /** The expected names are what nvprof 12.9 prints. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            _Z3addiPfS_ | add(int, float*, float*)
            _Z1gv | g(void)
            _Z3fooILi4ELb1EEvPKfx | void foo<int=4, bool=1>(float const *, __int64)
            _Z1kIfLi3ELb0EEvPKT_RS0_St5arrayIS0_XT0_EE | void k<float, int=3, bool=0>(float const *, float&, std::array<float, int=3>)
            _Z1fIiKfiEvv | void f<int, float const , int>(void)
            _Z1fPFviEi | f(void (*) (int), int)
            _Z1fPA3_f | f(float[3]*)
            _Z1nIL1E1EEvv | void n<E=1>(void)
            _Z1nIXadL_Z1gvEEEvv | void n<__operator_&__(g(void))>(void)
            _ZN12_GLOBAL__N_12anENS_2AnE | _GLOBAL__N_1::an(_GLOBAL__N_1::An)
            _Z1tIZ1uvEUliE_EvT_ | _Z1tIZ1uvEUliE_EvT_
            _Z1vIJifEEvDpT_ | _Z1vIJifEEvDpT_
            """)
    void writesNvprofsNotation(String symbol, String name) {
        assertThat(Demangler.demangleLikeNvprof(symbol)).isEqualTo(name);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "main", "i", "_Z", "_Z9short", "_Z1fS5_", "_Z1fT_", "_Z1fIT_EvT_", "_Z99999999999f", "_Z1fv!"
            })
    void leavesAloneWhatIsNotMangled(String text) {
        assertThat(Demangler.demangle(text)).isEqualTo(text);
    }

    @ParameterizedTest
    @ValueSource(strings = {"P", "1aI", "Z", "DTng", "1aIJ", "NUl", "1aITp", "F", "A_"})
    void refusesEndlessNesting(String opening) {
        String symbol = "_Z1f" + opening.repeat(100_000) + "i";
        assertThat(Demangler.demangle(symbol)).isEqualTo(symbol);
    }

    @Test
    void refusesALongChainOfScopes() {
        String symbol = "_ZN" + "1a".repeat(100_000) + "Ev";
        assertThat(Demangler.demangle(symbol)).isEqualTo(symbol);
    }

    @Test
    void refusesANameThatDoublesWithEachSubstitution() {
        StringBuilder symbol = new StringBuilder("_Z1f1a1b");
        for (int id = 0; id < 60; id++) {
            String previous = "S" + Integer.toString(id, 36).toUpperCase(Locale.ROOT) + "_";
            symbol.append("S_I").append(previous).append(previous).append('E');
            if (id == 0) {
                assertThat(Demangler.demangle(symbol.toString())).isEqualTo("f(a, b, a<b, b>)");
            }
        }
        assertThat(Demangler.demangle(symbol.toString())).isEqualTo(symbol.toString());
    }

    @Property(tries = 20_000, seed = "1")
    void anySymbolIsReadOrLeftAlone(@ForAll("grammarSoup") String symbol) {
        for (String name : List.of(Demangler.demangle(symbol), Demangler.demangleLikeNvprof(symbol))) {
            assertThat(name.equals(symbol) || !name.startsWith("_Z")).as(name).isTrue();
        }
    }

    @Provide
    Arbitrary<String> grammarSoup() {
        String pieces =
                "1a 1b i v f P R O K E E E I J N Z S_ S0_ T_ T0_ Dp DT F A3_ M Li1E X sr cl cv pl fp_ sZ sp Ul _"
                        + " C1 D0 St Ss B1t L_Z tl Tn Q";
        return Arbitraries.of("_Z", "_Z1f", "_Z1fIiJfdEEv")
                .flatMap(start -> Arbitraries.of(pieces.split(" "))
                        .list()
                        .ofMaxSize(9)
                        .map(list -> start + String.join("", list)));
    }
}
