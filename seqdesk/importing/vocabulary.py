"""What column names say about their columns, in the languages in which logs commonly come."""

import re
import unicodedata
from functools import lru_cache

# For each meaning, its words by how surely they have it. Accents are left out.
_WORDS = {
    "actor": {
        1.0: "actor user username student learner participant subject person pupil player child respondent patient"
        " individual usuario estudiante alumno alumna participante sujeto persona utilisateur etudiant eleve"
        " apprenant sujet nutzer benutzer teilnehmer schuler proband vp vpn versuchsperson lernende aluno"
        " estudante utilizador utente studente partecipante soggetto gebruiker leerling deelnemer elev anvandare"
        " oppilas osallistuja koehenkilo proefpersoon"
        " bruker deltagare kayttaja opiskelija uzytkownik uczen uczestnik kullanıcı ogrenci katılımcı siswa"
        " mahasiswa pengguna peserta пользователь студент участник ученик испытуемыи 用户 用戶 学生 學生 学号"
        " 學號 被试 参与者 姓名 学习者 使用者 ユーザ 学籍 参加者 被験者 学習者 사용자 학생 참가자 학습자 학번",
        0.7: "uid pid sid subj ppt stu who customer client member employee account login card email animal focal"
        " initials",
    },
    "team": {
        1.0: "team dyad pair couple triad family equipo pareja diada equipe binome dyade paar dupla coppia squadra"
        " команда пара 小组 团队 チーム ペア 팀",
        0.7: "group grupo groupe gruppe gruppo groep grupp ryhma grupa grup группа グループ 그룹 classroom",
    },
    "speaker": {
        1.0: "speaker talker hablante locuteur sprecher falante parlante spreker говорящии 说话人 発話者 話者 화자",
    },
    "session": {
        1.0: "session sesion seance sitzung sessao sessione sessie istunto sesja oturum sesi сессия сеанс 会话 會話"
        " セッション 세션 sess",
        0.8: "conversation conv dialogue dialog discussion thread observation episode meeting lesson interview"
        " recording sequence seq trace case visit conversacion dialogo observacion secuencia gesprach"
        " beobachtung sequenz conversa 对话 序列",
        0.6: "sid",
    },
    "section": {
        1.0: "task problem activity trial attempt week day phase unit level round block topic assignment video file"
        " tarea tache aufgabe tarefa semana semaine woche fase 任务 課題",
    },
    "code": {
        1.0: "code action behavior behaviour move verb codigo accion conducta comportamiento comportement kode"
        " aktion verhalten handlung acao comportamento codice azione actie gedrag kod koodi toiminto akcja eylem"
        " davranıs aksi код деиствие поведение 行为 行為 编码 編碼 动作 操作 行動 コード 행동 코드",
        0.9: "event activity state act coding evento actividad estado evenement activite etat ereignis aktivitat"
        " zustand atividade attivita stato gebeurtenis activiteit handelse aktivitet tapahtuma zdarzenie olay"
        " событие состояние 事件 活动 状态 イベント 状態 이벤트 활동 상태",
        0.7: "category label symbol tag annotation strategy tactic operation emotion affect categoria categorie"
        " kategorie kategori категория 类别 カテゴリ",
        0.4: "type kind status page screen location place item obs value tipo typ 类型",
    },
    "time": {
        1.0: "time timestamp datetime onset tiempo hora temps heure horodatage zeit uhrzeit zeitstempel zeitpunkt"
        " tempo horario ora orario tijd tijdstip tid aika czas zaman saat waktu время 时间 時間 時刻 日時 시간"
        " 시각 일시",
        0.8: "date start begin when ts created timecreated occurred logged seconds sec secs ms elapsed minute fecha"
        " inicio debut datum beginn inizio tarih tanggal дата начало 日期 日付 날짜",
        0.4: "t",
    },
    "order": {
        1.0: "order turn step position pos orden turno paso ordre tour etape reihenfolge schritt ordem passo ordine"
        " volgorde beurt stap sıra порядок шаг 顺序 序号 轮次 順序 順番 순서",
        0.7: "index idx seq sequence line row utterance rank n no nr num number wave zeile linea ligne номер",
    },
    "step": {
        1.0: "first second third fourth fifth sixth seventh eighth ninth tenth last pre post mid before during after"
        " baseline morning noon afternoon evening night spring summer autumn fall winter mon tue wed thu fri sat sun"
        " monday tuesday wednesday thursday friday saturday sunday jan feb mar apr may jun jul aug sep oct nov dec"
        " january february march april june july august september october november december month year",
    },
    "group": {
        1.0: "condition cond treatment arm condicion tratamiento bedingung condicao condizione conditie условие 条件"
        " 條件 组别 조건",
        0.9: "group grp grupo groupe gruppe gruppo groep grupp ryhma grupa grup kelompok группа 分组 组 群 グループ"
        " 집단 그룹",
        0.5: "cohort class gender sex clase classe klasse turma sexo geschlecht 班级 性别",
    },
    "outcome": {
        1.0: "grade score mark gpa gain pretest posttest achievement performance age nota calificacion note punkte"
        " voto cijfer оценка 成绩 成績 分数 점수",
    },
    "talk": {
        1.0: "text utterance message transcript sentence content speech texto mensaje enunciado texte ausserung"
        " nachricht fala текст 文本 内容 発話",
    },
    "exchange": {1.0: "conversation dialogue dialog discussion thread dyad pair couple conversacion dyade gesprach"},
    "rater": {
        1.0: "coder rater annotator observer judge codificador codeur kodierer",
    },
    "private": {
        1.0: "name firstname lastname surname mail email ip phone birth dob address id nombre apellido nom prenom"
        " vorname nachname nome naam имя 姓名 氏名",
    },
    # Words that turn a column into something about the actor, the code or the time, and not the thing itself.
    "aside": {
        1.0: "end stop offset finish duration length total count affected related previous prev next last agent ip"
        " birth dob stored updated modified zone context source description comment note notes spent taken"
        " response reaction fin ende dauer duracion duree afectado 结束 时长 終了",
    },
}
IDS = ("actor", "team", "speaker", "session")
_FILLER_WORDS = (
    "id ids name no nr num number idx key full anon anonymous of the at in de del du do da der des di la le nombre nom"
    " nome completo complet numero nummer naam type code codigo label uuid hash s"
)
_FILLERS = frozenset(_FILLER_WORDS.split())
_WEIGHTS = {
    meaning: {word: weight for weight, words in tiers.items() for word in words.split()}
    for meaning, tiers in _WORDS.items()
}
_UNITS = {
    "ms": "ms msec msecs millis milliseconds millisecond",
    "us": "us μs microseconds",
    "s": "s sf sec secs second seconds segundos secondes sekunden 秒",
    "min": "min mins minute minutes minutos minuten",
    "h": "h hours",
    "days": "days",
}


@lru_cache(maxsize=50_000)
def words_in(name: str) -> tuple[str, ...]:
    letters = "".join(letter for letter in unicodedata.normalize("NFKD", name) if not "\u0300" <= letter <= "\u036f")
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFC", letters))
    return tuple(re.findall(r"[^\W\d_]+", spaced.casefold()))


@lru_cache(maxsize=50_000)
def affinity(name: str, meaning: str) -> float:
    """From 0 to 1: how surely a column of this name has this meaning."""
    words = words_in(name)
    weights = [_weight(word, _WEIGHTS[meaning]) for word in words]
    best = max(weights, default=0.0)
    if meaning in ("aside", "private") or not best:
        return best
    # In "event type" and "student code", the second word only fills.
    best = max((weight for word, weight in zip(words, weights, strict=True) if word not in _FILLERS), default=0) or best
    others = [word for word, weight in zip(words, weights, strict=True) if not weight and word not in _FILLERS]
    if any(word in _WEIGHTS["aside"] for word in others):
        return 0.0
    return best * (0.6 if others else 1.0)


def _weight(word: str, weights: dict[str, float]) -> float:
    for stem in (word, re.sub(r"(id|name|type|code|nr|no|num|number|s|in)$", "", word)):
        if stem in weights and (stem == word or len(stem) > 2):
            return weights[stem]
    # Chinese and Japanese have no spaces, and German and its neighbours join their words.
    inside = (w for known, w in weights.items() if (len(known) >= 7 or known[0] >= "\u3040") and known in word)
    return 0.7 * max(inside, default=0.0)


def telling(name: str) -> bool:
    """Whether this is a word that heads a column of a log."""
    meanings = ("actor", "team", "speaker", "session", "code", "time", "order", "group")
    return words_in(name) == ("id",) or any(affinity(name, meaning) >= 0.7 for meaning in meanings)


def is_bare_id(name: str) -> bool:
    """A name that means the actor only if it stands alone, unlike "event name" or "user agent"."""
    return name.strip().casefold() in ("id", "name", "nombre", "nom", "agent")


def unit_in(name: str) -> str | None:
    return next((unit for unit, words in _UNITS.items() if set(words.split()) & set(words_in(name))), None)
