package dev.warpline.symbols;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ShortNamesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            saxpy | saxpy(double *, double *, int)
            softmax | void (anonymous namespace)::softmax<float, 1, false>(float*, float const*)
            vectorized_elementwise_kernel<CUDAFunctor_add> | void at::native::vectorized_elementwise_kernel<4, at::native::CUDAFunctor_add<float>, std::array<char*, 3ul> >(int, ...)
            k<MulFunctor> | void k<4, at::BinaryFunctor<float, float, at::MulFunctor<float> > >(int)
            k<launch_clamp_scalar> | void k<4, at::(anonymous namespace)::launch_clamp_scalar(at::It&)::{lambda()#1}::operator()() const::{lambda(float)#1}, A<char*, 2> >(int)
            k<tanh_cuda> | void k<128, at::gpu_kernel_impl<at::tanh_cuda(It&)::{lambda(float)#1}>(It&)::{lambda(int)#1}>(int)
            k<log_cuda> | void k<(int)4, at::<unnamed>::log_cuda(It &)::[lambda() (instance 2)]::operator ()() const::[lambda(float) (instance 1)]>(int, T2)
            k<pow_impl> | void k<(int)4, void at::pow_impl<float>(It &, T1)::[lambda(float) (instance 2)]>(int, T2)
            k<step> | void k<step(int)::'lambda'(int)>(int)
            k<sign> | void k<__nv_hdl_wrapper_t<false, true, false, __nv_dl_tag<void (*)(), &at::sign, 1u>, bool (bool)> >()
            k<main> | void k<__nv_dl_wrapper_t<__nv_dl_tag<int (*)(), &(main()), 1u>, float*> >()
            reduce_kernel<sum_functor> | void reduce_kernel<512, ReduceOp<float, func_wrapper_t<float, sum_functor<float>::operator()(It&)::{lambda(float, float)#1}> > >(int)
            multi_tensor_apply_kernel<Sqrt> | void multi_tensor_apply_kernel<TensorListMetadata<2>, UnaryOpFunctor<float, 2>, at::Sqrt<float> >(int)
            cutlass_80_x | void cutlass::Kernel2<cutlass_80_x>(cutlass_80_x::Params)
            GemmUniversal | void cutlass::device_kernel<at::enable_3x_kernel_for_sm9x<cutlass::GemmUniversal<int> > >(int)
            gemvx::kernel | std::enable_if<!(false), void>::type internal::gemvx::kernel<int, float>(int)
            small | std::enable_if<(3)<(4), void>::type small<3>(int)
            EigenMetaKernel<scalar_sum_op> | void Eigen::EigenMetaKernel<TensorEvaluator<TensorAssignOp<Map, TensorCwiseBinaryOp<scalar_sum_op<float>, Map const> const> const, Gpu>, int>(int)
            launch<Stencil> | void Kokkos::launch<Kokkos::ParallelFor<app::Stencil, Kokkos::RangePolicy<>, Kokkos::Cuda> >(int)
            foo | void foo<int=4, bool=1>(float const *, __int64)
            gemm | ns::gemm(float*) [clone .kd]
            k<FillFunctor> | void at::k<4, at::FillFunctor<flo
            """)
    void shortens(String expected, String name) {
        assertThat(ShortNames.of(name)).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "[CUDA memcpy HtoD]",
                "triton_poi_fused_0",
                "Memcpy HtoD (Pageable -> Device)",
                "Memset (Device)",
                "aten::add",
                "fusion.12",
                "model/dense/MatMul:MatMul",
                "_Z9unreadable"
            })
    void leavesOtherNamesAlone(String name) {
        assertThat(ShortNames.of(name)).isEqualTo(name);
    }

    @Test
    void stopsSearchingDeepArguments() {
        assertThat(ShortNames.of("void k" + "<a".repeat(20_000) + ">".repeat(20_000) + "(int)"))
                .isEqualTo("k");
    }

    @Property(tries = 20_000, seed = "1")
    void everyNameHasAShortName(@ForAll("punctuation") String name) {
        assertThat(ShortNames.of(name).isEmpty()).isEqualTo(name.isEmpty());
    }

    @Provide
    Arbitrary<String> punctuation() {
        return Arbitraries.of(
                        "k<|a|AddOp|Kernel|ParallelFor|operator|<|>|(|)|[|]|}|::|, | |&|{lambda|[abi:".split("\\|"))
                .list()
                .ofMaxSize(14)
                .map(pieces -> String.join("", pieces));
    }
}
