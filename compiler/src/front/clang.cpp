// Runs Clang on files in memory. Clang's C interface stops short of code generation, hence this file.

#include <clang/AST/Attr.h>
#include <clang/Basic/DiagnosticOptions.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/VirtualFileSystem.h>

using namespace clang;

// These three mirror the structures in clang.rs.
struct Bytes {
  const char *start;
  size_t length;
  operator StringRef() const { return {start, length}; }
};

struct File {
  Bytes path, text;
};

struct Job {
  const char *const *arguments;
  size_t argument_count;
  const File *files;
  size_t file_count;
  Bytes memory_folder, working_folder;
  void *log;
  void (*append_to_log)(void *log, Bytes text);
  size_t expansion_limit;
    void (*refuse_expansion)();
    bool repeatable;
    Bytes watched_prefix;
    bool has_watched_name;
};

namespace {

// Notices whatever makes the result depend on more than the job.
struct OutsideInputs : PPCallbacks {
  Job &job;
  explicit OutsideInputs(Job &job) : job(job) {}

  void InclusionDirective(SourceLocation, const Token &, StringRef, bool, CharSourceRange,
                          OptionalFileEntryRef file, StringRef, StringRef, const clang::Module *, bool,
                          SrcMgr::CharacteristicKind) override {
    job.repeatable &= file && file->getName().starts_with(job.memory_folder) && !file->getName().contains("..");
  }

  void EmbedDirective(SourceLocation, StringRef, bool, OptionalFileEntryRef,
                      const LexEmbedParametersResult &) override {
    job.repeatable = false;
  }

  void MacroExpands(const Token &token, const MacroDefinition &, SourceRange, const MacroArgs *) override {
    StringRef name = token.getIdentifierInfo()->getName();
    job.repeatable &= !(name == "__DATE__" || name.starts_with("__TIME") || name.starts_with("__has_include") ||
                        name == "__has_embed");
  }
};

// Clang would go on until it has no more numbers for places in the text.
struct ExpansionLimit : PPCallbacks {
    const Job &job;
    const SourceManager &sources;

    ExpansionLimit(const Job &job, const SourceManager &sources) : job(job), sources(sources) {}

    void enforce() {
        if (sources.getNextLocalOffset() > job.expansion_limit)
            job.refuse_expansion();
    }

    void FileChanged(SourceLocation, FileChangeReason, SrcMgr::CharacteristicKind, FileID) override { enforce(); }
    void MacroExpands(const Token &, const MacroDefinition &, SourceRange, const MacroArgs *) override { enforce(); }
};

// Clang warns of the pragma of an extension that it does not know, or knows only in later versions of the language.
struct ExtensionPragmas : PPCallbacks {
  CompilerInstance &clang;
  explicit ExtensionPragmas(CompilerInstance &clang) : clang(clang) {}

  void PragmaOpenCLExtension(SourceLocation start, const IdentifierInfo *name, SourceLocation end, unsigned) override {
    if (!clang.getTarget().getSupportedOpenCLOpts().lookup(name->getName()))
      return;
    DiagnosticsEngine &diagnostics = clang.getDiagnostics();
    diagnostics.pushMappings(start);
    for (unsigned warning : {diag::warn_pragma_unknown_extension, diag::warn_pragma_unsupported_extension})
      diagnostics.setSeverity(warning, diag::Severity::Ignored, start);
    diagnostics.popMappings(end);
  }
};

// Makes a parameter that is written as an array, with no address space, a generic pointer. Only an attribute comes
// early enough for that, so the prelude gives this one to every parameter.
struct GenericArray : ParsedAttrInfo {
  GenericArray() {
    static constexpr Spelling spelling{ParsedAttr::AS_GNU, "ferrocl_generic_array"};
    Spellings = spelling;
    IsSupportedByPragmaAttribute = true;
  }

  AttrHandling handleDeclAttribute(Sema &sema, Decl *declaration, const ParsedAttr &) const override {
    auto *parameter = dyn_cast<ParmVarDecl>(declaration);
    auto *pointer = parameter ? dyn_cast<DecayedType>(parameter->getType()) : nullptr;
    if (pointer && pointer->getOriginalType()->isArrayType() && !pointer->getOriginalType().hasAddressSpace()) {
      QualType array = sema.Context.getAddrSpaceQualType(pointer->getOriginalType(), LangAS::opencl_generic);
      parameter->setType(sema.Context.getDecayedType(QualType(sema.Context.getAsArrayType(array), 0)));
    }
    return AttributeApplied;
  }
};

ParsedAttrInfoRegistry::Add<GenericArray> generic_array("ferrocl_generic_array", "");

// Clang leaves out the body of a function that is only `inline` if it is not to be inlined.
struct InlineBodies : ASTConsumer {
  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl *declaration : group)
      if (auto *function = dyn_cast<FunctionDecl>(declaration);
          function && function->doesThisDeclarationHaveABody() &&
          function->getASTContext().GetGVALinkageForFunction(function) == GVA_AvailableExternally)
        function->dropAttr<NoInlineAttr>();
    return true;
  }
};

// Unlike Clang's own actions, this one neither links nor sets up any of LLVM's pipelines.
struct Translate : ASTFrontendAction {
  Job &job;
  llvm::LLVMContext &context;
  CodeGenerator *generator = nullptr;
  llvm::Module *module = nullptr;
  Translate(Job &job, llvm::LLVMContext &context) : job(job), context(context) {}

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &clang, StringRef) override {
    clang.getPreprocessor().addPPCallbacks(std::make_unique<OutsideInputs>(job));
    clang.getPreprocessor().addPPCallbacks(std::make_unique<ExpansionLimit>(job, clang.getSourceManager()));
    clang.getPreprocessor().addPPCallbacks(std::make_unique<ExtensionPragmas>(clang));
    clang.getPreprocessor().setTokenWatcher([this, &clang](const Token &token) {
      if (token.is(tok::identifier))
        job.has_watched_name |= token.getIdentifierInfo()->getName().starts_with(job.watched_prefix);
      // The prelude's pragma for `GenericArray` holds to the end of the source.
      if (token.is(tok::eof))
        clang.getSema().PragmaAttributeStack.clear();
    });
    std::unique_ptr<CodeGenerator> consumer(
        CreateLLVMCodeGen(clang.getDiagnostics(), "program", clang.getVirtualFileSystemPtr(),
                          clang.getHeaderSearchOpts(), clang.getPreprocessorOpts(), clang.getCodeGenOpts(), context));
    generator = consumer.get();
    std::vector<std::unique_ptr<ASTConsumer>> consumers;
    consumers.push_back(std::make_unique<InlineBodies>());
    consumers.push_back(std::move(consumer));
    return std::make_unique<MultiplexConsumer>(std::move(consumers));
  }

  void EndSourceFileAction() override {
    if (generator && !getCompilerInstance().getDiagnostics().hasErrorOccurred())
      module = generator->ReleaseModule().release();
  }
};

IntrusiveRefCntPtr<llvm::vfs::FileSystem> file_system(const Job &job) {
  auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  for (const File &file : ArrayRef(job.files, job.file_count))
    memory->addFile(StringRef(file.path), 0, llvm::MemoryBuffer::getMemBufferCopy(file.text));
  auto both = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::createPhysicalFileSystem());
  both->pushOverlay(memory);
  both->setCurrentWorkingDirectory(StringRef(job.working_folder));
  return both;
}

} // namespace

// Returns null if the program or the arguments have errors.
extern "C" LLVMModuleRef ferrocl_run_clang(LLVMContextRef context, Job *job) {
  std::string log;
  llvm::raw_string_ostream stream(log);
  auto invocation = std::make_shared<CompilerInvocation>();
  DiagnosticOptions defaults;
  DiagnosticsEngine early(DiagnosticIDs::create(), defaults, new TextDiagnosticPrinter(stream, defaults));
  Translate action(*job, *llvm::unwrap(context));
  if (CompilerInvocation::CreateFromArgs(*invocation, ArrayRef(job->arguments, job->argument_count), early)) {
    CompilerInstance clang(invocation);
    clang.setVirtualFileSystem(file_system(*job));
    clang.createDiagnostics(new TextDiagnosticPrinter(stream, clang.getDiagnosticOpts()));
    clang.setVerboseOutputStream(stream);
    clang.ExecuteAction(action);
    // Clang turned this on, and with it no assembly can be parsed.
    llvm::unwrap(context)->setDiscardValueNames(false);
  }
  job->append_to_log(job->log, {log.data(), log.size()});
  return llvm::wrap(action.module);
}
