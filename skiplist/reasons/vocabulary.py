"""The phrases that say why a skip is there. ``phrases.py`` explains how they are written.

Add a word for a way in which people put things, and never for one example.
"""

SETS = {
    "FAIL": """
        fail* failure* xfail* error* <error> bug* buggy broken broke break* wrong* incorrect*
        inaccurate inaccuracy imprecise mismatch* discrepancy discrepancies regress* regression*
        leak* raise* throw* exception* overflow* corrupt* corruption problem* fixme xxx
    """,
    "HANG": """
        hang* hung stuck freeze* deadlock* crash* segfault* segv sigsegv sigabrt
        segmentation seg coredump* abort* panic panics panicked
    """,
    "SUCCEED": "work* pass* succeed* match* converge* compile* equal close correct* behave*",
    "PRODUCE": """
        return* produce* preserve* respect* render* propagate* detect* update* set trigger*
    """,
    "WORK": """
        fix* investigate* investigation debugging debugged update* rewrite* rewritten
        rework* refactor* revisit* implement* implementation support* change* adjust* adapt*
        port* migrate* handle* figure work patch pr upstream
        triage* reproduction repro review* design redesign info information discussion decision
    """,
    "RESOURCE": """
        server* service* network internet connection connectivity credential* creds key keys
        token* secret* login auth authentication account* subscription license licence access
        permission* privilege* root sudo admin database* db cluster* hardware <hardware> gpus
        device* memory ram <size> disk display gui browser* download* dataset* checkpoint*
        install* installation dependency dependencies package* docker endpoint* deployment
        environment setup manual interaction user human
    """,
    "REAL": "real live actual production external public",
    "RELEVANT": """
        applicable relevant appropriate meaningful needed necessary required useful testable worth
    """,
    "SPAN": "<duration> seconds second secs minute minutes min mins hour hours ages forever",
    "VERY": "too very extremely really super quite prohibitively exceptionally overly so",
    "THIS": "this these test tests it they which case cases",
    "SOME": "some certain most many other older newer different specific several slow",
    "MACHINE": """
        <system> <hardware> <distribution> cpu cpus gpus platform* architecture* machine* hardware
        runner* worker* host* system* os* distro* environment* env envs version* build* device
        devices backend* ci
    """,
    # What a test may fail on, or since, and is no machine.
    "DATA": """
        none nan nans nat inf null true false unicode utf ascii json xml html yaml csv sql http
        url api io eof dataframe dataframes series index multiindex tensor tensors array i
        todo fixme xxx note bug test known
        import* exit startup shutdown teardown setup init close load* save* read* write* insert*
        update* delete* input* output* assert* assertion* string* float* int* integer* scalar*
        arrays list* empty error* timeout* purpose
        jan feb mar apr may jun jul aug sep oct nov dec january february march april june july
        august september october november december
        monday tuesday wednesday thursday friday saturday sunday
    """,
    "DRAWN": """
        model* input* data tensor* value* seed* state number* forest* walk variable* access module
        generator* sample* op ops
    """,
    "PACKAGE": """
        python cpython py numpy scipy pandas torch pytorch tensorflow tf jax keras transformers
        sklearn matplotlib django flask pydantic sqlalchemy pytest pip setuptools spark pyspark
        arrow pyarrow polars dask xarray cython qt java node openssl
    """,
    "GRAMMAR": """
        a an the this that these it its is are was be been has have to of in on at for from with
        by as and or but so if when until after once because due since only now there here we
        still also yet currently temporarily
    """,
}

HOLDING = {
    # Words that look like one of the topics below, and are not. Nothing else is read in them.
    "idle": """
        rolling|sliding|expanding|moving|overlapping|tumbling|time|multiple|two|empty windows
        random $DRAWN
        numerical* unstable|stable|instability
        unstable|stable sort*|api
        <negation> flaky
        on|under|in|with a|an|the? $DATA|$HANG
        $DATA $HANG
        based|depend*|rely|relies|relying|waiting|blocked on <name>
        most recent call
        linux foundation
        how often
        module|topic|area : random
        slow path
        copy on write
        mac address|addresses
        read|write|keyword|positional|append only
    """,
    # A system is named, and the skip is for the others.
    "other systems": """
        non <system>
        except|outside|besides on|for|of? <system>
        other than <system>
        everywhere|anywhere|all but on? <system>
        works|passes|passing|passed|ok|fine|working only|fine? on|in|under <system>
    """,
    "deliberate": """
        manual*|interactive* only|test*|run*|check*|verification|execution|inspection|step*
        run*|execute*|test*|check*|only ... manually|interactively
        ^ manual !<word>
        by hand
        ^ expected behavior|behaviour !<word>
        ^ works|working as intended|designed
        do <negation> remove|delete|enable|unskip|reenable
        don't remove|delete|enable|unskip|reenable
        never run|enable|remove
        deliberate*|intentional*|purposely|wontfix|notabug
        unskip|uncomment $THIS? to|for|on|if
        on demand
        on purpose
        by design|definition|intention
        decided|decide <negation>
        will|would <negation> be fixed|added|implemented|supported
        <negation> fix|planned
        <negation> an? issue|bug
        expected to be|differ

        ^ dummy|stub|demo|demonstration|template !<word>
        a|an|just|only|for dummy|stub|demo|demonstration|template !<word>
        dummy|stub|demo test*
        ^ example|abstract|base|helper test*|class|only
        ^ example|plot|benchmark*|integration|e2e !<word>
        as an example
        is ... abstract|gated
        $THIS is|are? invalid|outdated|incomplete|unfinished
        incomplete|unfinished test
        $THIS is|are supposed|meant|designed|intended
        test* ... <negation> ... written|implemented|completed|complete|finished|ready
        <negation> a|an? real|actual|valid? test !<word>
        <negation> actually|really? test|check|assert* anything

        <negation> ... $RELEVANT|sense
        <negation> intended|meant|apply|applies
        <negation> ... target !<word>
        n a
        inapplicable|obsolete|superseded|unneeded
        for removal|deletion
        no longer $RELEVANT|applies|used|exists|support*|valid|maintained|available
        no need|point
        out of scope
        covered|tested|replaced by|via|elsewhere|separately
        covered|replaced in
        ^ tested in
        is|are|now|being tested in
        already covered|tested
        test* ... elsewhere
        we cover|test $THIS
        same|duplicate test|of !<word>
        duplicate of
        ^ duplicate !<word>

        <negation> run|execute this|it|these|them|automatically|by|in
        <negation> be? tested !<word>
        <negation>|no possible|able|way ... test|testing
        cannot|can't test
        for|as local? debugging|development|reference|documentation|benchmarking|profiling
        local* only|use|testing|execution|runs
        run* local* only? !<word>
        only be run|executed
        be run|executed locally|individually|separately|alone
        benchmark* only|test*
        perf|performance|stress|load|integration|e2e|local|tuning test !<word>
        perf|performance|stress|local test for

        cost*|spend*|burn* ... money|credits|dollars
        save* time|money
        resource|memory|compute|cpu|gpu|time intensive|consuming|heavy|hungry
        too much|many memory|ram|disk|resources|space
        lot*|amount*|plenty of memory|ram|disk|resources|space
        excessive ... memory|time|runtime|resources
        send*|charge*|hit*|talk*|submit*|delete*|modifies|touch*|place* ... $REAL
        call*|use*|make*|create*|connect* ... $REAL ... $RESOURCE|api*|request*|call*
        use*|access*|hit* the? network|internet
        ^ network|internet access
        ^ downloads
        that|which download*
        destructive|dangerous
        side effect*

        need*|require* !to ... $RESOURCE
        need* to be? set|install*|configure*|start*|download*|have|run|mocked
        $RESOURCE is|are? required|needed|unavailable
        $RESOURCE|<setting> is|are|was|were? <negation> provided|set|present|running|given
        no ... $RESOURCE ... available
        depend*|rely|relies|relying on ... external|network|internet|third
        no|missing|without ... credential*|internet|network|gpu|gpus|license|licence
        no|missing|without <setting>
        no|missing|without api key*
        no access
        <negation> installed|configured
    """,
    # These may also be what a test is about: "wrong shipping cost".
    "ambiguous": """
        manual*|interactive*|placeholder*|irrelevant|unnecessary|redundant|meaningless|pointless
        cost*|costly|expensive|money|paid|billing|billed|quota*
    """,
    "slow": "slow|slowness",
    "too slow": """
        $VERY slow|long|lengthy
        long running|run|runtime|time|test*
        take*|took ... $SPAN|long|while
        take*|took ... much|lot ... time
    """,
    "out of scope": """
        deprecate*|legacy|retired|discontinued|outdated|unmaintained|anymore
        is|are|was|were|been|be|now|feature removed|dropped|gone
        <word> removed !<word>
        now done|handled|served by|in
        no longer !$SUCCEED
        <negation> need|require|care|available
        <negation> really? used|designed|compatible
        <negation> ... without ... $RESOURCE
        <negation> a|an <word> !<word>
        ^ no <word> !<word>
        no ... equivalent|counterpart|available
        opt in
        demonstrate*|illustrate*|useful
        by default
        too big|large|heavy|huge
        <negation> fit
        <word>|$MACHINE only !<word>
        <hardware>|<system> only
        $MACHINE|<name> specific
        specific to
        only for|$RELEVANT|applies|valid|meant|intended|used|supposed|makes
        only run*|tested|available|supported|works
        only test* ... on|for|with|when
    """,
    "need": """
        ^ need*|require* !to|more|better|<link>
        ^ $THIS $THIS? need*|require* !to
        need*|require* <name>
        must be run|executed
    """,
    "flaky": """
        flaky|flakey|flakily|flakiness|flakyness|flakeyness|flake|flakes|flaking|flaked|flacky
        sporadi~|intermi~|occasio~|occassi~|ocassio~|stochas~|random*
        sometime|sometimes|often|frequently|infrequently|rare|rarely|seldom|periodically|usually
        spurious*|erratic*|erratically|transient|inconsistently|retried|unlucky
        probabilistic*|probabilistically|probability|fluctuate*|fluctuation*|jitter*|glitch*
        flap|flaps|flapping|flappy
        some|at times
        now and then
        time to time
        once in ... while|<number>
        every so|other|few|now <word>
        <number> in|out of? <number> runs|times
        of the time|runs
        $FAIL|$HANG <number> times
        high ... $FAIL rate
        may|might|can|could|possibly|likely be|cause? $FAIL|$HANG|timeout*|time
        may|might return|produce|give|take

        race|races|racy|racey|racing|raciness|timing|timings
        order dependent
        unstable|instable|instability|unrelia~|reliability|unpredi~|temperamental
        brittle|fragile|stabilize*|stabilise*|deflake*
        nondete~|indeterministic*|undeterministic*
        non determi~|determe~
        <negation> ... always
        <negation> ... deterministic|deterministically|reliable|reliably|consistently
        <negation> ... stable|robust|reproducible
        $SUCCEED consistently|reliably
        $THIS is|are inconsi~|incosis~|inconss~
        too inconsistent|noisy|sensitive|variable
        inconsi~|incosis~|inconss~ test*|result*|behavior|behaviour|failure*|output*
    """,
    "place": """
        on|under a|an|the? <name>
        fail*|broken|breaks|work*|$HANG with|in <name>
        skip*|skipped|skipping|disable* for <name>
        $FAIL|$HANG|skip*|skipped|work* on <word> !<word>
        $FAIL|$HANG|work* under
        on|in|for|with <word> builds|backend|backends
        only on|under <word>
        on|under <word> only
        <capitals> $HANG
        with|under|when|if <setting>
        on|in|with|under|across|between|for $SOME ... $MACHINE
        on ... runner*|device|hardware|systems|devices|filesystem*|env|envs|cluster*
        depend* on ... $MACHINE

        <hardware>|<distribution>|<versioned>
        cpu|cpus|gpus|gaudi*|ascend|fpga|nvidia|amd|intel|apple|silicon|bsd|unix|posix|endian
        volta|turing|ampere|hopper|blackwell
        machine|machines|platform|platforms|architecture|architectures|environment|environments
        hardware|os dependent|specific|differences
        32|64 bit|bits
        32bit|64bit|oom|locale|locales|locally|laptop
        out of memory|disk|space
        high|insufficient memory
        as root
        driver|drivers|firmware|installed

        ci|cicd|travis|jenkins|circleci|appveyor|buildkite|buildbot*|gitlab|teamcity|gha|nightly|nightlies
        github|gh action*|runner*|workflow*|test*
        on github
        continuous integration
        docker|container|containers|kubernetes|k8s|qemu|wsl|vm|sandbox|conda|tox|xdist
        base|docker|container image*
        aws|azure|gcp|staging|cloud
        on|in prod|production|dev
        firefox|chrome|chromium|safari|webkit
        postgres|postgresql|mysql|mariadb|sqlite|oracle|mssql

        pypy|graalpy|jython|pyodide|emscripten|wasi|musl|glibc|gcc|clang|msvc|mingw|llvm
        openblas|blas|lapack|mkl|accelerate|atlas
        asan|tsan|ubsan|msan|valgrind|sanitizer*
        free threaded|threading
        debug|release|optimized|optimised build*|mode
        with|under code? coverage

        in parallel|isolation
        parallel|threaded|concurrent test*|run*|execution
        previous|earlier|another|other|cross test*
        interfere*|interference|pollute*|pollution
        whole|full|entire test? suite
        when|if run|ran|running|executed
        $SUCCEED ... alone|individually|standalone

        version|versions|upgrade*|downgrade*|bump*
        new|next|old|earlier|later|previous|current ... release*
        newer|newest|latest|recent|older|oldest|modern <word>
        new|old|current $PACKAGE
        too old|new
        <word> main|master|dev branch
    """,
    # A place too. Not every figure with a dot is a version: "returns 0.5".
    "version": """
        $PACKAGE|<system> version*? <comparison>? <version>|<number>|<date>
        <hardware> version*? <comparison>? <version>|<number>
        <version> $PACKAGE
        <word> version*? <comparison> <version>
        <word> <release>
        ^ <release>
        with|since|in <capitals>|$PACKAGE <number>
        <name> <comparison> <number>
        with|on|in|since|after|before|under|until <word> version*? <version>
        since|after|before|until|in|on|under|version* <version>
        since|after|before|until <word> <word> <version>
        <name> <version> <negation>|does|has|is|$FAIL
        <word> <version> broke|breaks|changed|removed|dropped|introduced|update|release
    """,
    "system": """
        <system>
        os x
    """,
    # The reason is that of the entry above.
    "ditto": """
        ditto|likewise
        as|see|the|like above
        <word> above !<word>|<number>|<version>
        ^ same !<word>
        same here|reason|issue|problem|error|thing
    """,
}
"""The topics that may hold a skip."""

DEFECTS = {
    # These four make a skip in test code worth running.
    "fault": "$FAIL|yet|currently",
    "hang": """
        $HANG
        wait*|block*|loop*|run*|spin* ... forever
    """,
    "failure": """
        time* out
        timeout*
        core dump*
        off by
        infinite loop|recursion
        <negation> ... $SUCCEED|handle*|raise*|implemented
        notimplemented|unimplemented|todo|wip|issue|issues|fix*|investigate*|investigation
        should ... $SUCCEED|$PRODUCE|raise*|give*
        assertion*|traceback|stacktrace
        no attribute
        instead|unexpected*|improper*|differ*|differences|inconsistent|lose*|lost|ignore*
        precision|tolerance|accuracy
        until|waiting|awaiting|pending|blocked
    """,
    # Not so if it is what the skip's condition looks for: "fork is missing".
    "lack": """
        missing|lack*|unable
        <negation>|no ... now|moment
        no implementation
        <negation> ... $PRODUCE
        need*|require* ... $WORK
    """,
    "work": "$WORK|accurate|accuracy|precision|tolerance*",
    "wrong": "wrong*|incorrect*|mismatch*|inaccurate|lost|instead",
    # How a comment starts that describes its test, even if it mentions a bug.
    "what it checks": """
        ^ check|checks|ensure|ensures|verify|verifies that|whether|if
        ^ make* sure
    """,
    # A reason may start so too: "Tests that are too slow".
    "about the test": """
        ^ regression test*|for
        ^ test|tests that|whether|if
    """,
}
"""The topics that hold no skip. They are read only where a question turns on them."""

FILLER = """
    $GRAMMAR <link> <number> <date>
    see ref refs cf per re issue* ticket* github gh pr jira link details more info context
    related relates similar same known upstream track* todo fixme xxx reason please
    skip* skipped skipping xfail* disable* enable* reenable remove test* should will
    fix* resolve* close* merge* address* land* await* wait* pending blocked need* require*
"""
"""Words that add nothing to the issue that a reason cites."""

DELIBERATE_UNLESS = {
    "deliberate": (),
    "too slow": (),
    "slow": ("wrong",),
    "ambiguous": ("wrong", "what it checks"),
    "out of scope": ("fault", "hang", "what it checks"),
    "need": ("fault", "hang", "work"),
}
"""The topics that make a skip deliberate, unless one of these others is in the same sentence."""

IN_LABELS = ("deliberate", "too slow", "slow")
"""In a label, the others name an area or a stage of work, as in ``needs owner``."""

SLOWNESS = ("slow", "too slow")
"""A hang or a crash anywhere in the text outweighs these."""

FLAKY_NAMES = frozenset(
    {"flaky", "flakey", "flakes", "flakiness", "unstable", "intermittent", "sporadic"}
)
"""In the name of a file or in a link, only these say flaky: ``random`` is often a module."""

TRACKERS = ("issue", "/pull/", "bug", "ticket", "/browse/")
"""A URL with one of these is taken for an issue."""
