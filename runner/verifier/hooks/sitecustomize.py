"""Appends the results of unittest and pytest to a log that Cabinet reads. PYTEST_DONT_REWRITE"""

import os
import sys

_DIRECTORY = os.path.dirname(os.path.abspath(__file__))
_open, _write, _close = os.open, os.write, os.close  # A test may mock these.


def _log(status, name, identifier=""):
    line = "\t".join(" ".join(field.split()) for field in (status, name, identifier)) + "\n"
    try:
        descriptor = _open(_DIRECTORY + "/python.log", os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        _write(descriptor, line.encode("utf-8", "replace"))
        _close(descriptor)
    except OSError:
        pass  # The test is then missing, which fails the check.


def _log_pytest(status, node_id):
    _log(status, node_id, node_id.split("[")[0].split("::")[-1])


def pytest_sessionstart():
    _log("begin", "pytest")


def pytest_sessionfinish():
    _log("end", "pytest")


def pytest_collectreport(report):
    _log("container" if report.passed else report.outcome, report.nodeid or ".")


def pytest_runtest_logstart(nodeid):
    _log_pytest("started", nodeid)


def pytest_runtest_logreport(report):
    is_subtest = hasattr(report, "context")
    if report.failed or report.skipped or (report.passed and report.when == "call" and not is_subtest):
        _log_pytest(report.outcome, report.nodeid)


def _patch_pytest(module):
    module.default_plugins += (__name__,)


def _log_unittest(status, test):
    name = test.id()
    is_synthetic = name.startswith("unittest.loader.") or " " in name
    _log(status, name, "" if is_synthetic else name.split(".")[-1])


def _patch_result(module):
    def wrap(method_name, status):
        original = getattr(module.TextTestResult, method_name)

        def method(self, test, *arguments, **keywords):
            if method_name != "addSubTest" or arguments[-1] is not None:
                _log_unittest(status, getattr(test, "test_case", test) if method_name == "addSkip" else test)
            return original(self, test, *arguments, **keywords)

        setattr(module.TextTestResult, method_name, method)

    wrap("startTest", "started")
    wrap("addSuccess", "passed")
    for method_name in ("addSkip", "addExpectedFailure"):
        wrap(method_name, "skipped")
    for method_name in ("addFailure", "addError", "addUnexpectedSuccess", "addSubTest"):
        wrap(method_name, "failed")


def _patch_program(module):
    create_tests, run_tests = module.TestProgram.createTests, module.TestProgram.runTests

    def begin(self, *arguments, **keywords):
        _log("begin", "unittest")
        return create_tests(self, *arguments, **keywords)

    def end(self):
        try:
            return run_tests(self)
        finally:
            _log("end", "unittest")

    module.TestProgram.createTests, module.TestProgram.runTests = begin, end


def _log_skip_origin():
    """Logs the file of the innermost caller that is not part of a test runner."""
    frame = sys._getframe()
    while frame and str(frame.f_globals.get("__name__")).split(".")[0] in (__name__, "unittest", "_pytest"):
        frame = frame.f_back
    if frame:
        _log("skip-origin", os.path.abspath(frame.f_code.co_filename))


def _patch_skip_exception(exception_class):
    def create(cls, *arguments, **keywords):
        _log_skip_origin()
        return super(exception_class, cls).__new__(cls, *arguments)

    exception_class.__new__ = staticmethod(create)


def _patch_outcomes(module):
    for class_name in ("Skipped", "XFailed"):
        if hasattr(module, class_name):
            _patch_skip_exception(getattr(module, class_name))


def _patch_case(module):
    original_skip = module.skip

    def skip(reason):
        _log_skip_origin()
        return original_skip(reason)

    module.skip = skip
    _patch_skip_exception(module.SkipTest)


_PATCHES = {
    "_pytest.config": _patch_pytest,
    "_pytest.outcomes": _patch_outcomes,
    "unittest.case": _patch_case,
    "unittest.runner": _patch_result,
    "unittest.main": _patch_program,
}


class _PatchingFinder:
    """Patches a module when it is first imported, so that other programs pay nothing."""

    @staticmethod
    def find_spec(name, path=None, target=None):
        spec = name in _PATCHES and PathFinder.find_spec(name, path)
        if not spec:
            return None
        execute = spec.loader.exec_module

        def execute_and_patch(module):
            execute(module)
            _PATCHES[name](module)

        spec.loader.exec_module = execute_and_patch
        return spec


if sys.version_info >= (3, 6):
    from _frozen_importlib_external import PathFinder

    sys.meta_path.insert(0, _PatchingFinder)
    _shadowed = PathFinder.find_spec("sitecustomize", [entry for entry in sys.path if entry != _DIRECTORY])
    if _shadowed and _shadowed.origin != __file__ and _shadowed.loader:
        exec(_shadowed.loader.get_code("sitecustomize"), {"__name__": "sitecustomize", "__file__": _shadowed.origin})
