"""For each language, the words that never start or end a keyphrase, and the few that may link its parts."""

import re
from typing import NamedTuple

ENGLISH_QUOTED = "the of and as to with for in is are"  # papers in any language quote English


class Grammar(NamedTuple):
    links: frozenset[str]  # "degree of freedom"
    openers: frozenset[str]  # a noun phrase follows these
    function_words: frozenset[str]  # both of those, and more
    verb: re.Pattern[str]  # finds the words that are likelier verbs than nouns or adjectives


def _grammar(links: str, openers: str, others: str, verb: str = "^$") -> Grammar:
    return Grammar(
        frozenset(links.split()),
        frozenset(f"{links} {openers}".split()),
        frozenset(f"{links} {openers} {others} {ENGLISH_QUOTED}".split()),
        re.compile(verb),
    )


GRAMMARS = {
    "en": _grammar(
        "of",
        "",
        """a about above across after again against all almost along already also although always am among
        an and another any anyone anything are around as at be because been before being below between
        both but by can cannot could did do does doing done due during each either else etc even ever
        every everyone everything few following for from further had has have having he hence her here
        hers herself him himself his how however i if in including into is it its itself just least less
        let many may me might more moreover most much must my neither no none nor not nothing now often
        on once one ones only onto or other others otherwise our ours out over own per rather regarding
        respectively same several shall she should since so some someone something such than that the
        their theirs them themselves then there thereby therefore these they this those though through
        throughout thus to today too toward towards under unless until upon us using various versus very
        via vs was we were what whatever when where whereas whether which while who whom whose why will
        with within without would yet you your""",
    ),
    "fr": _grammar(
        "de du des d'",
        """l' le la les un une au aux à ce cet cette ces son sa ses leur leurs notre nos votre vos mon ma
        mes chaque plusieurs quelques certains certaines en par pour sur sous dans avec sans entre vers
        chez et ou comme selon contre deux trois""",
        """a afin ai ainsi alors après assez aucun aucune auprès auquel aura aurait aussi autant autour
        autre autres avaient avait avant avez avoir avons ayant beaucoup bien c' car ceci cela celle
        celles celui cependant ceux cf chacun chacune ci comment depuis déjà dès doit doivent donc dont
        durant elle elles encore enfin ensuite environ est eu eux faire fait faut font fut ici il ils j'
        jamais je jusqu' jusque laquelle lequel lesquelles lesquels lors lorsqu' lorsque lui là m' mais
        malgré me moi moins même mêmes n' ne ni non notamment nous néanmoins on ont or où parce parfois
        parmi pas pendant permet permettent peu peut peuvent plus plutôt pourquoi pourrait pourtant près
        puis puisqu' puisque qu' quand quant que quel quelle quelles quelque quels qui quoi rien s' se
        sera seraient serait seront seulement si sinon soient soit sommes sont souvent suis surtout t'
        tandis tant te tel telle telles tels toujours tous tout toute toutefois toutes trop très tu via
        voire voir vous y ça également étaient était étant été être etc""",
        r"(?:[^is]ons|ez|ait|aient|ant|[^i]er|[^o]ir)$",
    ),
    "de": _grammar(
        "",
        "",
        """ab aber alle allem allen aller allerdings alles als also am an andere anderem anderen anderer
        anderes ans auch auf aufgrund aus außer außerdem bei beide beiden beider beim bereits bin bis
        bzw da dabei dadurch dafür dagegen daher damit danach dann daran darauf daraus darin darum
        darüber das dass davon dazu daß dem den denen denn dennoch der deren des deshalb dessen die dies
        diese diesem diesen dieser dieses doch dort drei du durch eher ein eine einem einen einer eines
        einige einigen einiger er erst es etwa etwas für ganz gegen gegenüber gibt habe haben hat hatte
        hatten hier hin hinter ich ihm ihn ihnen ihr ihre ihrem ihren ihrer ihres im immer in indem
        innerhalb ins insbesondere ist ja je jede jedem jeden jeder jedes jedoch jene jenen jener jetzt
        kann kein keine keinem keinen keiner konnte konnten können könnte lassen lässt man manche mehr
        mehrere mein meine mich mir mit muss musste muß müssen nach nachdem neben nicht nichts noch nun
        nur ob obwohl oder oft ohne schon sehr sei seien sein seine seinem seinen seiner seines seit
        selbst sich sie siehe sind so solche solchen solcher soll sollen sollte sollten somit sondern
        sowie sowohl trotz um und uns unser unsere unserem unseren unserer unter usw vgl viel viele
        vielen vom von vor war waren warum was weder wegen weil weitere weiteren welche welchem welchen
        welcher welches wenn wer werde werden wie wieder will wir wird wo wobei worden wurde wurden
        während wäre würde würden zu zudem zum zur zwar zwei zwischen über""",
        r"^(?!.{3,}e[mnrs]?$)",  # an adjective before a noun has one of these endings
    ),
    "es": _grammar(
        "de del",
        """el la los las un una unos unas al a este esta estos estas ese esa esos esas su sus nuestro
        nuestra nuestros nuestras mi mis cada varios varias algunos algunas otro otra otros otras en por
        para con sin sobre entre hacia desde hasta según contra mediante durante como y e o u dos tres""",
        """además ahora algo alguna alguno algún allí ambas ambos ante antes aquel aquella aquellas aquello
        aquellos aquí así aun aunque aún bajo bien casi cual cuales cualquier cuando cuanto cuya cuyas
        cuyo cuyos cuál cómo debe deben debido dentro después dicha dicho donde ella ellas ello ellos
        embargo entonces era eran es eso estaba estaban estar esto está están etc fue fuera fueron ha
        haber había habían hace hacen hacer han hay he hemos incluso le les lo luego me menos mientras
        misma mismas mismo mismos mucha muchas mucho muchos muy más nada ni ninguna ningún no nos
        nosotros nunca pero poco podría porque puede pueden pues que quien quienes qué respecto se sea
        sean ser será sería si sido siempre siendo sino solo son sí sólo tal tales también tampoco tan
        tanto te tener tiene tienen toda todas todo todos tras través tu vez ya yo él ésta éste""",
        r"(?:[aei]mos|aron|ieron|ando|iendo|mente|ó|ar|er|ir)$",
    ),
}
