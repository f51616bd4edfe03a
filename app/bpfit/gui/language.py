"""Which language the window speaks: the user's choice, or else the system's."""

from functools import cache

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QTranslator

from bpfit import i18n
from bpfit.gui import preferences


def _of_the_system() -> str:
    spoken = [name for name in QLocale.system().uiLanguages() if name.startswith(("zh", "en"))]
    return "zh_CN" if spoken and spoken[0].startswith("zh") else "en"


@cache
def _qts_own() -> QTranslator:
    """For its dialogs and standard buttons."""
    return QTranslator(QCoreApplication.instance())


def apply() -> None:
    chosen = str(preferences.store().value("language", ""))
    code = chosen if chosen in i18n.LANGUAGES else _of_the_system()
    i18n.set_language(code)
    QCoreApplication.removeTranslator(_qts_own())
    if code != "en" and _qts_own().load(f"qtbase_{code}", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)):
        QCoreApplication.installTranslator(_qts_own())
