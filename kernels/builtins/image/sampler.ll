; Clang makes each constant sampler with this function. OpenCL C cannot return a sampler, hence assembly.

define target("spirv.Sampler") @__translate_sampler_initializer(i32 %bits) alwaysinline {
  %wide = zext i32 %bits to i64
  %sampler = call target("spirv.Sampler") @__ferrocl_opaque.sampler(i64 %wide)
  ret target("spirv.Sampler") %sampler
}

declare target("spirv.Sampler") @__ferrocl_opaque.sampler(i64) memory(none) nounwind willreturn
